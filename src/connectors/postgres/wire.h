#pragma once

#include <boost/endian/conversion.hpp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/error.h"

// The integers and strings of PostgreSQL's binary messages.
namespace trailgate::postgres {

// PostgreSQL counts microseconds from this instant.
inline constexpr Timestamp kEpoch{std::chrono::seconds(946'684'800)};

inline constexpr std::string_view kCopySignature("PGCOPY\n\377\r\n\0", 11);

class MessageReader {
 public:
  explicit MessageReader(std::string_view message) : rest_(message) {}

  [[nodiscard]] std::string_view Rest() const { return rest_; }

  std::string_view Bytes(std::size_t count) {
    if (count > rest_.size()) {
      ThrowCutShort();
    }
    const std::string_view bytes = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return bytes;
  }

  char Tag() { return Bytes(1).front(); }

  template <typename Unsigned>
  Unsigned Integer() {
    Unsigned value = 0;
    Bytes(sizeof(value)).copy(reinterpret_cast<char*>(&value), sizeof(value));
    return boost::endian::big_to_native(value);
  }

  std::string_view String() {
    const std::string_view text = Bytes(rest_.find('\0'));
    rest_.remove_prefix(1);
    return text;
  }

 private:
  [[noreturn]] static void ThrowCutShort() {
    throw Error(ErrorCode::kDamaged, "a message from PostgreSQL ends too soon",
                "check that the source is PostgreSQL 11 to 18, with no proxy in between");
  }

  std::string_view rest_;
};

template <typename Unsigned>
void AppendInteger(std::string& out, Unsigned value) {
  boost::endian::native_to_big_inplace(value);
  out.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

// Writes into room that its maker has set aside.
class MessageWriter {
 public:
  explicit MessageWriter(char* at) : at_(at) {}

  [[nodiscard]] char* End() const { return at_; }

  template <typename Unsigned>
  void Integer(Unsigned value) {
    boost::endian::native_to_big_inplace(value);
    Bytes({reinterpret_cast<const char*>(&value), sizeof(value)});
  }

  void Bytes(std::string_view bytes) { at_ += bytes.copy(at_, bytes.size()); }

 private:
  char* at_;
};

}  // namespace trailgate::postgres
