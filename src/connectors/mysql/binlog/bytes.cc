#include "connectors/mysql/binlog/bytes.h"

#include <fmt/core.h>

#include <bit>

namespace trailgate::mysql::binlog {
namespace {

constexpr std::uint8_t kPackedNull = 251;
constexpr std::uint8_t kPackedTwo = 252;
constexpr std::uint8_t kPackedThree = 253;
constexpr std::uint8_t kPackedEight = 254;

}  // namespace

void ThrowMalformed(std::string_view what) {
  throw Error(ErrorCode::kDamaged, fmt::format("the binary log holds {}", what),
              "nothing was skipped; check the log with mysqlbinlog --verify-binlog-checksum");
}

std::uint64_t Bytes::Packed() {
  const std::uint8_t first = Byte();
  if (first < kPackedNull) {
    return first;
  }
  switch (first) {
    case kPackedTwo:
      return Little(2);
    case kPackedThree:
      return Little(3);
    case kPackedEight:
      return Little(8);
    default:
      ThrowMalformed("a length that is not one");
  }
}

void AppendLittle(std::string& out, std::uint64_t number, std::size_t width) {
  static_assert(std::endian::native == std::endian::little);
  out.append(reinterpret_cast<const char*>(&number), width);
}

void AppendPacked(std::string& out, std::uint64_t number) {
  if (number < kPackedNull) {
    out += static_cast<char>(number);
  } else if (number <= UINT16_MAX) {
    AppendLittle(out, (number << 8U) | kPackedTwo, 3);
  } else if (number < (1U << 24U)) {
    AppendLittle(out, (number << 8U) | kPackedThree, 4);
  } else {
    out += static_cast<char>(kPackedEight);
    AppendLittle(out, number, 8);
  }
}

void AppendPackedString(std::string& out, std::string_view text) {
  AppendPacked(out, text.size());
  out += text;
}

}  // namespace trailgate::mysql::binlog
