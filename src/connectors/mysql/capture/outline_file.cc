#include "connectors/mysql/capture/outline_file.h"

#include <fcntl.h>
#include <xxhash.h>

#include <map>
#include <ranges>
#include <vector>

#include "base/file.h"
#include "connectors/mysql/binlog/bytes.h"
#include "connectors/mysql/ddl/outline_format.h"

namespace trailgate::mysql {
namespace {

// Another format takes another seed, and so finds no record.
constexpr std::uint64_t kOutlineSeed = 1;
constexpr std::size_t kMostOutlineFileBytes = std::size_t{1} << 30;
constexpr std::size_t kSpareOutlineBytes = std::size_t{64} << 10;
// A checksum, a length, the version and its base.
constexpr std::size_t kOutlineHeadBytes = 32;

struct StoredVersion {
  std::uint64_t base = 0;
  std::string_view parts;
};

std::string OutlineRecord(std::uint64_t version, std::uint64_t base, const std::string& parts) {
  std::string body;
  binlog::AppendLittle(body, version, 8);
  binlog::AppendLittle(body, base, 8);
  body += parts;
  std::string record;
  binlog::AppendLittle(record, XXH64(body.data(), body.size(), kOutlineSeed), 8);
  binlog::AppendLittle(record, body.size(), 8);
  return record + body;
}

}  // namespace

bool OutlineFile::Load(std::uint64_t version, ddl::Outline& outline) {
  const std::string contents = PathExists(path_) ? ReadWholeFile(path_, kMostOutlineFileBytes) : "";
  std::map<std::uint64_t, StoredVersion> stored;
  for (binlog::Bytes in(contents); in.Rest().size() >= kOutlineHeadBytes;) {
    const std::uint64_t checksum = in.Little(8);
    const std::uint64_t length = in.Little(8);
    const std::string_view body = in.Take(std::min<std::uint64_t>(length, in.Rest().size()));
    if (XXH64(body.data(), body.size(), kOutlineSeed) != checksum) {
      break;
    }
    binlog::Bytes record(body);
    const std::uint64_t number = record.Little(8);
    stored[number] = {record.Little(8), record.Rest()};
    versions_.insert(number);
    bytes_ = contents.size() - in.Rest().size();
    first_record_bytes_ = first_record_bytes_ == 0 ? bytes_ : first_record_bytes_;
  }
  std::vector<std::string_view> chain;
  while (version != 0) {
    const auto found = stored.extract(version);
    if (found.empty()) {
      return false;
    }
    chain.push_back(found.mapped().parts);
    version = found.mapped().base;
  }
  for (const std::string_view parts : std::views::reverse(chain)) {
    ddl::DecodeInto(outline, parts);
  }
  return true;
}

// A part of the log that is read again gives the same versions again.
std::uint64_t OutlineFile::Append(std::uint64_t base, const std::string& parts) {
  const std::uint64_t version = XXH64(parts.data(), parts.size(), base);
  if (versions_.contains(version)) {
    return version;
  }
  const std::string record = OutlineRecord(version, base, parts);
  if (bytes_ == 0) {
    ReplaceFileDurably(path_, record);
    first_record_bytes_ = record.size();
  } else {
    const File file(path_, O_WRONLY);
    file.WriteAt(bytes_, record);
    file.Sync();
  }
  bytes_ += record.size();
  versions_.insert(version);
  return version;
}

bool OutlineFile::HasGrown() const {
  return bytes_ > (2 * first_record_bytes_) + kSpareOutlineBytes;
}

void OutlineFile::KeepOnly(std::uint64_t version, const ddl::Outline& outline) {
  const std::string record = OutlineRecord(version, 0, ddl::EncodeWhole(outline));
  ReplaceFileDurably(path_, record);
  versions_ = {version};
  bytes_ = first_record_bytes_ = record.size();
}

}  // namespace trailgate::mysql
