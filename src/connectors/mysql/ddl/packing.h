#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "connectors/mysql/binlog/bytes.h"

// One list of a structure's fields serves both to write and to read it.
namespace trailgate::mysql::ddl {

template <typename T>
concept PackedAsNumber = std::is_integral_v<T> || std::is_enum_v<T>;

class Packer {
 public:
  void operator()(const std::string& text) { binlog::AppendPackedString(bytes, text); }
  void operator()(PackedAsNumber auto number) {
    binlog::AppendPacked(bytes, static_cast<std::uint64_t>(number));
  }
  void List(const auto& items, const auto& fields) {
    (*this)(items.size());
    for (const auto& item : items) {
      fields(item);
    }
  }

  std::string bytes;
};

// Throws kDamaged rather than read past the end.
class Unpacking {
 public:
  explicit Unpacking(std::string_view bytes) : in_(bytes) {}

  [[nodiscard]] bool AtEnd() const { return in_.AtEnd(); }

  void operator()(std::string& text) { text = in_.PackedString(); }
  template <PackedAsNumber T>
  void operator()(T& number) {
    number = static_cast<T>(in_.Packed());
  }
  template <typename Items>
  void List(Items& items, const auto& fields) {
    for (std::uint64_t left = in_.Packed(); left > 0; --left) {
      typename Items::value_type item{};
      fields(item);
      items.insert(items.end(), std::move(item));
    }
  }

 private:
  binlog::Bytes in_;
};

// For a list of texts or numbers.
void PackEach(auto& codec, auto& items) {
  codec.List(items, [&](auto& item) { codec(item); });
}

void PackFields(auto& codec, auto&... fields) {
  (codec(fields), ...);
}

}  // namespace trailgate::mysql::ddl
