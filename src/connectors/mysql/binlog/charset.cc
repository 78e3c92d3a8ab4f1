#include "connectors/mysql/binlog/charset.h"

#include <fmt/core.h>
#include <iconv.h>

#include <utility>

#include "connectors/mysql/binlog/bytes.h"

namespace trailgate::mysql::binlog {
namespace {

constexpr auto kUnicodeEncodings = std::to_array<std::pair<std::string_view, const char*>>({
    {"ucs2", "UTF-16BE"},
    {"utf16", "UTF-16BE"},
    {"utf16le", "UTF-16LE"},
    {"utf32", "UTF-32BE"},
    {"gb18030", "GB18030"},
});

// No byte of any set becomes more.
constexpr std::size_t kMostGrowth = 3;

// Characters of three bytes all start with the same one, and those of two with a high bit.
std::size_t CharacterIndex(std::string_view bytes) {
  return bytes.size() < 3 ? Bytes(bytes).Big(bytes.size())
                          : 0x10000 + Bytes(bytes.substr(1)).Big(2);
}

bool IsAscii(std::string_view text) {
  std::uint64_t seen = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof(word); text.remove_prefix(sizeof(word))) {
    text.copy(reinterpret_cast<char*>(&word), sizeof(word));
    seen |= word;
  }
  return ((seen | Bytes(text).Little(text.size())) & 0x8080808080808080U) == 0;
}

}  // namespace

Charset::Charset(std::string name, std::uint32_t widest) : name_(std::move(name)), widest_(widest) {
  for (const auto& [own, standard] : kUnicodeEncodings) {
    if (name_ == own) {
      iconv_t decoder = iconv_open("UTF-8", standard);
      if (reinterpret_cast<std::intptr_t>(decoder) == -1) {
        throw SystemError("convert text from", standard);
      }
      decoder_.reset(decoder, iconv_close);
      return;
    }
  }
  if (!name_.starts_with("utf8") && !IsBinary()) {
    characters_.resize(widest_ == 1 ? 0x100 : 0x20000);
    extends_ascii_ = name_ != "swe7";
  }
}

void Charset::Define(std::string_view bytes, std::string_view utf8) {
  Character& character = characters_.at(CharacterIndex(bytes));
  character.size =
      static_cast<std::uint8_t>(utf8.copy(character.utf8.data(), character.utf8.size()));
}

std::optional<Value> Charset::Convert(std::string_view text, TextArena& arena) const {
  if (text.empty() ||
      (decoder_ == nullptr && (characters_.empty() || (extends_ascii_ && IsAscii(text))))) {
    return arena.Copy(text);
  }
  char* const out = arena.Reserve(text.size() * kMostGrowth);
  const char* const end = decoder_ != nullptr ? Decode(text, out) : LookUp(text, out);
  return end == nullptr ? std::nullopt : std::optional(arena.Finish(end));
}

char* Charset::LookUp(std::string_view text, char* out) const {
  std::size_t size = 1;
  while (size <= std::min<std::size_t>(widest_, text.size())) {
    const Character& character = characters_[CharacterIndex(text.substr(0, size))];
    if (character.size == 0 || (size == 3 && text.front() != '\x8f')) {
      ++size;
    } else {
      out = std::copy_n(character.utf8.begin(), character.size, out);
      text.remove_prefix(std::exchange(size, 1));
    }
  }
  return text.empty() ? out : nullptr;
}

char* Charset::Decode(std::string_view text, char* out) const {
  char* in = const_cast<char*>(text.data());
  std::size_t left = text.size();
  std::size_t room = left * kMostGrowth;
  return iconv(decoder_.get(), &in, &left, &out, &room) == 0 ? out : nullptr;
}

Error NotInUnicode(const Charset& charset, std::string_view column, const TableName& table) {
  return {ErrorCode::kNotSupported,
          fmt::format("column {} of {} holds bytes that are no character of Unicode in {}", column,
                      ToString(table), charset.Name()),
          "make it a binary column, or mend the value; then load the table anew"};
}

}  // namespace trailgate::mysql::binlog
