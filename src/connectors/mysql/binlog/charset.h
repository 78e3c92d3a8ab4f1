#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "connectors/mysql/binlog/text_arena.h"
#include "model/table_name.h"

namespace trailgate::mysql::binlog {

// Turns the text of one of the server's character sets into UTF-8. Belongs to one thread.
//
// The encodings of Unicode go to iconv. Its tables for the others differ from the server's in a
// dozen sets, latin1 among them, so for those the server is asked what each character is.
class Charset {
 public:
  // `widest` is the most bytes that a character takes.
  Charset(std::string name, std::uint32_t widest);

  [[nodiscard]] const std::string& Name() const { return name_; }
  [[nodiscard]] std::uint32_t Widest() const { return widest_; }
  [[nodiscard]] bool IsBinary() const { return name_ == "binary"; }

  // If so, Define() must be given every character.
  [[nodiscard]] bool NeedsDefinitions() const { return !characters_.empty(); }
  void Define(std::string_view bytes, std::string_view utf8);

  // Empty if Unicode lacks one of the characters.
  [[nodiscard]] std::optional<Value> Convert(std::string_view text, TextArena& arena) const;

 private:
  struct Character {
    std::array<char, 3> utf8{};
    std::uint8_t size = 0;
  };

  // Both return null on failure.
  char* LookUp(std::string_view text, char* out) const;
  char* Decode(std::string_view text, char* out) const;

  std::string name_;
  std::uint32_t widest_;
  std::shared_ptr<void> decoder_;
  std::vector<Character> characters_;
  bool extends_ascii_ = true;
};

[[nodiscard]] Error NotInUnicode(const Charset& charset, std::string_view column,
                                 const TableName& table);

}  // namespace trailgate::mysql::binlog
