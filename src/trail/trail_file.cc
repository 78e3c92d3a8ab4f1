#include "trail/trail_file.h"

#include <fmt/core.h>
#include <xxhash.h>

#include "trail/encoding.h"
#include "trail/envelope.h"

namespace trailgate::trail {
namespace {

constexpr std::string_view kMagic = "TGTRAIL\n";
constexpr std::size_t kSequenceDigits = 9;

File OpenExisting(const std::filesystem::path& prefix, std::uint32_t sequence, int flags) {
  std::filesystem::path path = TrailFilePath(prefix, sequence);
  if (!PathExists(path)) {
    throw MissingFile(prefix, sequence);
  }
  return {std::move(path), flags};
}

FileHeader DecodeHeader(std::string_view body) {
  ByteReader in(body);
  FileHeader header;
  header.trail_id = in.String();
  header.sequence = static_cast<std::uint32_t>(in.Varint());
  header.writer_id = in.String();
  header.previous_file_bytes = in.Varint();
  header.source_position.csn = in.Varint();
  header.source_position.token = in.String();
  in.SkipTaggedFields();
  return header;
}

}  // namespace

std::filesystem::path TrailFilePath(const std::filesystem::path& prefix, std::uint32_t sequence) {
  return fmt::format("{}{:0{}}", prefix.native(), sequence, kSequenceDigits);
}

std::optional<std::uint32_t> LastSequence(const std::filesystem::path& prefix) {
  const std::string stem = prefix.filename();
  std::optional<std::uint32_t> last;
  for (const std::string& name : ListFolder(prefix.parent_path())) {
    if (name.size() == stem.size() + kSequenceDigits && name.starts_with(stem) &&
        name.find_first_not_of("0123456789", stem.size()) == std::string::npos) {
      last = static_cast<std::uint32_t>(std::stoul(name.substr(stem.size())));
    }
  }
  return last;
}

Error MissingFile(const std::filesystem::path& prefix, std::uint32_t sequence) {
  return {ErrorCode::kGap,
          fmt::format("trail file {} is missing", TrailFilePath(prefix, sequence).native()),
          fmt::format("restore it; or remove {}*, add its groups again and reload the target",
                      prefix.native())};
}

Error DamagedFile(const std::filesystem::path& path, std::string_view how) {
  return {ErrorCode::kDamaged, fmt::format("trail file {} is damaged: {}", path.native(), how),
          "restore it from a copy; or add its groups again with a new trail and reload the target"};
}

void CreateTrailFile(const std::filesystem::path& prefix, const FileHeader& header) {
  const std::string body = Encode([&](auto& out) {
    PutString(out, header.trail_id);
    out.Varint(header.sequence);
    PutString(out, header.writer_id);
    out.Varint(header.previous_file_bytes);
    out.Varint(header.source_position.csn);
    PutString(out, header.source_position.token);
  });
  ReplaceFileDurably(TrailFilePath(prefix, header.sequence), Seal(kMagic, body));
}

TrailFile::TrailFile(const std::filesystem::path& prefix, std::uint32_t sequence, int flags)
    : File(OpenExisting(prefix, sequence, flags)) {
  const std::optional<std::string> body = ReadSealed(*this, kMagic);
  if (!body) {
    throw DamagedFile(Path(), "it does not start with a whole Trailgate header");
  }
  try {
    header_ = DecodeHeader(*body);
  } catch (const Error& error) {
    throw Placed(error, 0);
  }
  if (header_.sequence != sequence) {
    throw DamagedFile(Path(), fmt::format("it was written as file number {}", header_.sequence));
  }
  first_block_ = kEnvelopeBytes + body->size();
  seed_ = XXH3_64bits_withSeed(header_.trail_id.data(), header_.trail_id.size(), sequence);
}

void TrailFile::ExpectTrail(std::string_view trail_id) const {
  if (header_.trail_id != trail_id) {
    throw DamagedFile(Path(), fmt::format("it belongs to another trail ({}, not {})",
                                          header_.trail_id, trail_id));
  }
}

Error TrailFile::Placed(const Error& error, std::uint64_t offset) const {
  return {error.Code(),
          fmt::format("trail file {}, at byte {}: {}", Path().native(), offset, error.Cause()),
          error.Remedy()};
}

Error TrailFile::CutShort(std::uint64_t expected_bytes) const {
  return DamagedFile(Path(), fmt::format("it has {} bytes, and should have whole blocks up to {}",
                                         Size(), expected_bytes));
}

}  // namespace trailgate::trail
