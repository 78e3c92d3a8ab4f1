#pragma once

#include <cstdint>

#include "connectors/mysql/binlog/bytes.h"
#include "connectors/mysql/binlog/table_map.h"

namespace trailgate::mysql::binlog {

// A date, a time of up to 838 hours either way, or both. Any part of a date may be zero.
struct TimeParts {
  bool is_negative = false;
  std::uint64_t year = 0;
  std::uint64_t month = 0;
  std::uint64_t day = 0;
  std::uint64_t hour = 0;
  std::uint64_t minute = 0;
  std::uint64_t second = 0;
  std::uint64_t microsecond = 0;
};

// The server's own 64-bit forms, which JSON holds.
[[nodiscard]] TimeParts UnpackTime(std::int64_t packed);
[[nodiscard]] TimeParts UnpackDateTime(std::int64_t packed);

// Each of these writes at `out`, and returns the end. WriteClock() leaves out the fraction.
char* WriteDate(char* out, const TimeParts& parts);
char* WriteClock(char* out, const TimeParts& parts);

// Reads a value of a column of any date or time type, and writes its canonical text.
char* WriteTemporal(char* out, Bytes& in, StoredType type, std::size_t scale);

}  // namespace trailgate::mysql::binlog
