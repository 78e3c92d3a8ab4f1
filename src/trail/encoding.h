#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/error.h"

// The numbers, strings and tagged fields that all parts of a trail are made of.
namespace trailgate::trail {

static_assert(std::endian::native == std::endian::little, "fixed-width numbers are copied as is");

// "<what> is unknown to this release".
[[nodiscard]] Error UnknownFeature(std::string_view what, std::uint64_t number);

[[noreturn]] void ThrowMalformed();

// Takes the place of a ByteWriter, to learn how much room that will need.
class ByteCounter {
 public:
  void Varint(std::uint64_t number) { size_ += (std::bit_width(number | 1U) + 6) / 7; }
  void Bytes(std::string_view bytes) { size_ += bytes.size(); }
  void Fixed(std::unsigned_integral auto number) { size_ += sizeof(number); }

  [[nodiscard]] std::size_t Size() const { return size_; }

 private:
  std::size_t size_ = 0;
};

// Writes into room that a ByteCounter has measured.
class ByteWriter {
 public:
  explicit ByteWriter(char* at) : at_(at) {}

  void Varint(std::uint64_t number) {
    for (; number >= 0x80; number >>= 7U) {
      *at_++ = static_cast<char>(number | 0x80U);
    }
    *at_++ = static_cast<char>(number);
  }

  void Bytes(std::string_view bytes) {
    if (!bytes.empty()) {
      std::memcpy(at_, bytes.data(), bytes.size());
      at_ += bytes.size();
    }
  }

  void Fixed(std::unsigned_integral auto number) {
    Bytes({reinterpret_cast<const char*>(&number), sizeof(number)});
  }

 private:
  char* at_;
};

void PutString(auto& out, std::string_view text) {
  out.Varint(text.size());
  out.Bytes(text);
}

// A tagged field, whose contents `put` gives to its argument. It is called twice.
void PutTaggedField(auto& out, std::uint64_t tag, const auto& put) {
  ByteCounter counter;
  put(counter);
  out.Varint(tag);
  out.Varint(counter.Size());
  put(out);
}

// A tagged field that says only that something holds, and is left out if it does not.
void PutFlagField(auto& out, std::uint64_t tag, bool holds) {
  if (holds) {
    PutTaggedField(out, tag, [](auto& field) { field.Varint(1); });
  }
}

// The bytes that `put` gives to its argument. It is called twice.
[[nodiscard]] std::string Encode(const auto& put) {
  ByteCounter counter;
  put(counter);
  std::string bytes(counter.Size(), '\0');
  ByteWriter writer(bytes.data());
  put(writer);
  return bytes;
}

// Throws kDamaged rather than read past the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] std::string_view Rest() const { return rest_; }

  std::uint64_t Varint() {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<unsigned char>(Bytes(1).front());
      number |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) {
        return number;
      }
    }
    ThrowMalformed();
  }

  std::string_view Bytes(std::uint64_t size) {
    if (size > rest_.size()) {
      ThrowMalformed();
    }
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  std::string_view String() { return Bytes(Varint()); }

  template <std::unsigned_integral Number>
  Number Fixed() {
    Number number = 0;
    Bytes(sizeof(number)).copy(reinterpret_cast<char*>(&number), sizeof(number));
    return number;
  }

  // The number of items that follow, each of which takes at least a byte.
  std::size_t Count() {
    const std::uint64_t count = Varint();
    if (count > rest_.size()) {
      ThrowMalformed();
    }
    return count;
  }

  // Reads to the end. `read` gets each field's tag and contents, and returns whether it knows the
  // tag. An odd tag marks a field that changes the meaning of the rest.
  void ReadTaggedFields(const auto& read) {
    while (!rest_.empty()) {
      const std::uint64_t tag = Varint();
      if (!read(tag, ByteReader(String())) && tag % 2 == 1) {
        throw UnknownFeature("required field", tag);
      }
    }
  }

  void SkipTaggedFields() {
    ReadTaggedFields([](std::uint64_t /*tag*/, ByteReader /*field*/) { return false; });
  }

 private:
  std::string_view rest_;
};

[[nodiscard]] inline bool ReadBoolean(ByteReader& in) {
  return in.Varint() != 0;
}

// A number outside the range is taken to come from a later release.
template <typename Enum>
[[nodiscard]] Enum ReadChoice(ByteReader& in, std::string_view what, Enum first, Enum last) {
  const std::uint64_t number = in.Varint();
  if (number < static_cast<std::uint8_t>(first) || number > static_cast<std::uint8_t>(last)) {
    throw UnknownFeature(what, number);
  }
  return static_cast<Enum>(number);
}

}  // namespace trailgate::trail
