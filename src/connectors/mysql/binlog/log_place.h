#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace trailgate::mysql::binlog {

// A place in the files of one server's log.
struct LogPlace {
  // Where the first event of a file starts.
  static constexpr std::uint64_t kFirstOffset = 4;

  // The number at the end of the file's name.
  std::uint32_t file = 0;
  std::uint64_t offset = 0;
  // When that file was begun, which tells it from a later one of the same name. 0 if not known.
  std::uint32_t file_time = 0;

  [[nodiscard]] bool Precedes(const LogPlace& other) const {
    return file != other.file ? file < other.file : offset < other.offset;
  }
};

// 12 for "binlog.000012".
[[nodiscard]] std::uint32_t FileNumber(std::string_view name);

// For messages.
[[nodiscard]] std::string ToString(const LogPlace& place);

}  // namespace trailgate::mysql::binlog
