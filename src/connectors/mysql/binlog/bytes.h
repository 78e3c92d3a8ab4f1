#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.h"

// The integers and strings of the binary log.
namespace trailgate::mysql::binlog {

[[noreturn]] void ThrowMalformed(std::string_view what);

// Throws kDamaged rather than read past the end.
class Bytes {
 public:
  explicit Bytes(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] std::string_view Rest() const { return rest_; }
  [[nodiscard]] bool AtEnd() const { return rest_.empty(); }

  std::string_view Take(std::uint64_t count) {
    if (count > rest_.size()) {
      ThrowMalformed("an event that ends too soon");
    }
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::uint8_t Byte() { return static_cast<std::uint8_t>(Take(1).front()); }

  // Both read at most eight bytes.
  std::uint64_t Little(std::size_t width) {
    std::uint64_t number = 0;
    unsigned shift = 0;
    for (const char byte : Take(width)) {
      number |= std::uint64_t{static_cast<std::uint8_t>(byte)} << shift;
      shift += 8;
    }
    return number;
  }

  std::uint64_t Big(std::size_t width) {
    std::uint64_t number = 0;
    for (const char byte : Take(width)) {
      number = (number << 8U) | static_cast<std::uint8_t>(byte);
    }
    return number;
  }

  std::uint32_t Little32() { return static_cast<std::uint32_t>(Little(4)); }

  // The protocol's length-encoded integer, and a string that starts with one.
  std::uint64_t Packed();
  std::string_view PackedString() { return Take(Packed()); }

 private:
  std::string_view rest_;
};

void AppendLittle(std::string& out, std::uint64_t number, std::size_t width);
void AppendPacked(std::string& out, std::uint64_t number);
void AppendPackedString(std::string& out, std::string_view text);

[[nodiscard]] constexpr std::size_t BitmapBytes(std::size_t bits) {
  return (bits + 7) / 8;
}

[[nodiscard]] inline bool HasBit(std::string_view bitmap, std::size_t index) {
  return ((static_cast<std::uint8_t>(bitmap[index / 8]) >> (index % 8)) & 1U) != 0;
}

// `number` is a two's complement integer of `width` bytes.
[[nodiscard]] constexpr std::int64_t SignExtended(std::uint64_t number, std::size_t width) {
  const std::size_t spare = 64 - (8 * width);
  return static_cast<std::int64_t>(number << spare) >> spare;
}

}  // namespace trailgate::mysql::binlog
