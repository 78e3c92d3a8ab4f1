#pragma once

#include <cstdint>
#include <string_view>

namespace trailgate::kafka {

// One message of a batch, where it lies as its RecordHead, key, value and header's value. An empty
// key or value is null.
struct RecordHead {
  enum class Header : std::uint8_t { kNone, kNewKey, kOldKey, kPosition };

  // Index into the batch's tables.
  std::uint32_t table = 0;
  std::uint32_t key_bytes = 0;
  std::uint32_t value_bytes = 0;
  std::uint32_t header_bytes = 0;
  Header header = Header::kNone;
  bool to_every_partition = false;
};

struct TopicRecord {
  RecordHead head;
  std::string_view key;
  std::string_view value;
  std::string_view header;
};

[[nodiscard]] inline TopicRecord TakeRecord(std::string_view& bytes) {
  const auto take = [&](std::size_t size) {
    const std::string_view taken = bytes.substr(0, size);
    bytes.remove_prefix(size);
    return taken;
  };
  TopicRecord record;
  take(sizeof(RecordHead)).copy(reinterpret_cast<char*>(&record.head), sizeof(RecordHead));
  record.key = take(record.head.key_bytes);
  record.value = take(record.head.value_bytes);
  record.header = take(record.head.header_bytes);
  return record;
}

}  // namespace trailgate::kafka
