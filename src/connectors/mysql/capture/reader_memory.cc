#include "connectors/mysql/capture/reader_memory.h"

#include <xxhash.h>

#include <algorithm>
#include <span>

#include "connectors/mysql/binlog/bytes.h"

namespace trailgate::mysql {
namespace {

// Every commit in the trail carries them.
constexpr std::size_t kMostSavedNames = 16;
// In place of a version.
constexpr std::uint64_t kOutlineFollows = 1;
// Before all else.
constexpr std::uint64_t kMarksFollow = UINT64_MAX;

std::uint32_t HashOfName(const TableName& name) {
  const std::string text = name.schema + '\0' + name.name;
  return XXH32(text.data(), text.size(), 0);
}

}  // namespace

void ReaderMemory::Vacate(const TableName& name) {
  Occupy(name);
  vacated_.push_back(HashOfName(name));
}

bool ReaderMemory::Occupy(const TableName& name) {
  return std::erase(vacated_, HashOfName(name)) != 0;
}

std::string ReaderMemory::Save() const {
  std::string saved;
  if (!awaited_marks.empty()) {
    binlog::AppendPacked(saved, kMarksFollow);
    binlog::AppendPackedString(saved, awaited_marks);
  }
  if (vacated_.empty() && outline_version == 0 && first_outline.empty()) {
    return saved;
  }
  binlog::AppendPacked(saved, 0);
  binlog::AppendPacked(saved, first_outline.empty() ? outline_version : kOutlineFollows);
  if (!first_outline.empty()) {
    return saved + first_outline;
  }
  for (const std::uint32_t hash :
       std::span(vacated_).last(std::min(vacated_.size(), kMostSavedNames))) {
    binlog::AppendLittle(saved, hash, 4);
  }
  return saved;
}

void ReaderMemory::Restore(std::string_view saved) {
  *this = {};
  binlog::Bytes in(saved);
  if (!saved.empty() && binlog::Bytes(saved).Packed() == kMarksFollow) {
    in.Packed();
    awaited_marks = in.PackedString();
  }
  if (in.AtEnd()) {
    return;
  }
  // Earlier releases have two CSNs here.
  const bool has_version = in.Packed() == 0;
  const std::uint64_t version = in.Packed();
  if (has_version && version == kOutlineFollows) {
    first_outline = in.Rest();
    return;
  }
  outline_version = has_version ? version : 0;
  while (!in.AtEnd()) {
    vacated_.push_back(in.Little32());
  }
}

}  // namespace trailgate::mysql
