#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "connectors/mysql/binlog/bytes.h"

// Each of these writes canonical text at `out`, and returns its end.
namespace trailgate::mysql::binlog {

// Enough for any number, date or time.
inline constexpr std::size_t kMostScalarBytes = 272;

char* WriteReal(char* out, float number);
char* WriteReal(char* out, double number);

// `scale` is at most `precision`, which is from 1 to 255.
char* WriteDecimal(char* out, Bytes& in, std::size_t precision, std::size_t scale);

// Two digits a byte, with nothing in front.
char* WriteHex(char* out, std::string_view bytes);

}  // namespace trailgate::mysql::binlog
