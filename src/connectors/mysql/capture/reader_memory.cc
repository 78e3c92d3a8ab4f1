#include "connectors/mysql/capture/reader_memory.h"

#include <xxhash.h>

#include <algorithm>
#include <span>

#include "connectors/mysql/binlog/bytes.h"

namespace trailgate::mysql {
namespace {

// Every commit in the trail carries them.
constexpr std::size_t kMostSavedNames = 16;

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

void ReaderMemory::NoteChange(Csn keys_as_of, bool sets_off_cascades) {
  changes_as_of_ = std::max(changes_as_of_, keys_as_of);
  if (sets_off_cascades) {
    cascades_as_of_ = std::max(cascades_as_of_, keys_as_of);
  }
}

std::string ReaderMemory::Save(Csn csn) const {
  std::string saved;
  if (vacated_.empty() && changes_as_of_ <= csn) {
    return saved;
  }
  binlog::AppendPacked(saved, changes_as_of_);
  binlog::AppendPacked(saved, cascades_as_of_);
  for (const std::uint32_t hash :
       std::span(vacated_).last(std::min(vacated_.size(), kMostSavedNames))) {
    binlog::AppendLittle(saved, hash, 4);
  }
  return saved;
}

void ReaderMemory::Restore(std::string_view saved) {
  *this = {};
  binlog::Bytes in(saved);
  if (in.AtEnd()) {
    return;
  }
  changes_as_of_ = in.Packed();
  cascades_as_of_ = in.Packed();
  while (!in.AtEnd()) {
    vacated_.push_back(in.Little32());
  }
}

}  // namespace trailgate::mysql
