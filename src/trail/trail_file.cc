#include "trail/trail_file.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <utility>

#include "trail/envelope.h"

namespace trailgate::trail {
namespace {

constexpr std::size_t kSequenceDigits = 9;

File OpenExisting(const std::filesystem::path& prefix, std::uint32_t sequence, int flags) {
  std::filesystem::path path = TrailFilePath(prefix, sequence);
  if (!PathExists(path)) {
    throw MissingFile(prefix, sequence);
  }
  return {std::move(path), flags};
}

}  // namespace

std::filesystem::path TrailFilePath(const std::filesystem::path& prefix, std::uint32_t sequence) {
  return fmt::format("{}{:0{}}", prefix.native(), sequence, kSequenceDigits);
}

std::optional<FileName> SplitFileName(std::string_view name) {
  if (name.size() <= kSequenceDigits) {
    return std::nullopt;
  }
  const std::string digits(name.substr(name.size() - kSequenceDigits));
  if (digits.find_first_not_of("0123456789") != std::string::npos) {
    return std::nullopt;
  }
  return FileName{name.substr(0, name.size() - kSequenceDigits),
                  static_cast<std::uint32_t>(std::stoul(digits))};
}

std::vector<std::uint32_t> ListSequences(const std::filesystem::path& prefix) {
  const std::string stem = prefix.filename();
  std::vector<std::uint32_t> sequences;
  for (const std::string& name : ListFolder(prefix.parent_path())) {
    if (const std::optional<FileName> parts = SplitFileName(name); parts && parts->stem == stem) {
      sequences.push_back(parts->sequence);
    }
  }
  return sequences;
}

std::optional<std::uint32_t> LastSequence(const std::filesystem::path& prefix) {
  const std::vector<std::uint32_t> sequences = ListSequences(prefix);
  return sequences.empty() ? std::nullopt : std::optional(sequences.back());
}

Error MissingFile(const std::filesystem::path& prefix, std::uint32_t sequence) {
  const std::vector<std::uint32_t> sequences = ListSequences(prefix);
  if (!sequences.empty() && sequence < sequences.front()) {
    return {ErrorCode::kGap,
            fmt::format("trail file {} is missing; the oldest that is left is number {}",
                        TrailFilePath(prefix, sequence).native(), sequences.front()),
            fmt::format("restore the earlier files; or reload the target, and ALTER the group "
                        "to start at EXTSEQNO {} or later",
                        sequences.front())};
  }
  return {ErrorCode::kGap,
          fmt::format("trail file {} is missing", TrailFilePath(prefix, sequence).native()),
          fmt::format("restore it; or remove {}*, add its groups again and reload the target",
                      prefix.native())};
}

Error DamagedFile(const std::filesystem::path& path, std::string_view how) {
  return {ErrorCode::kDamaged, fmt::format("trail file {} is damaged: {}", path.native(), how),
          "restore it from a copy; or add its groups again with a new trail and reload the target"};
}

std::uint64_t FileSeed(const TrailFileHeader& header) {
  return XXH3_64bits_withSeed(header.trail_id.data(), header.trail_id.size(), header.sequence);
}

TrailFile::TrailFile(const std::filesystem::path& prefix, std::uint32_t sequence, int flags)
    : TrailFile(OpenExisting(prefix, sequence, flags)) {
  if (header_.sequence != sequence) {
    throw DamagedFile(Path(), fmt::format("it was written as file number {}", header_.sequence));
  }
}

TrailFile::TrailFile(File file) : File(std::move(file)), header_bytes_(ReadEnvelope(*this)) {
  try {
    header_ = DecodeFileHeader(header_bytes_);
  } catch (const Error& error) {
    throw error.Code() == ErrorCode::kDamaged ? DamagedFile(Path(), error.Cause())
                                              : Placed(error, 0);
  }
  seed_ = FileSeed(header_);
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
