#pragma once

#include <algorithm>
#include <string>
#include <string_view>

// Debian's Abseil has a string_view of its own, so these put std::string_view in front of it.
// Letter case is ASCII's, as it is for keywords and unquoted SQL names.
namespace trailgate {

[[nodiscard]] std::string LowerCase(std::string_view text);
[[nodiscard]] std::string UpperCase(std::string_view text);
[[nodiscard]] bool EqualsIgnoreCase(std::string_view left, std::string_view right);

// Whether it is a later byte of a UTF-8 character.
[[nodiscard]] constexpr bool IsContinuationByte(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

// As much of its start as fits in `most_bytes` without splitting a UTF-8 character.
[[nodiscard]] constexpr std::string_view CutToBytes(std::string_view text, std::size_t most_bytes) {
  while (most_bytes > 0 && most_bytes < text.size() && IsContinuationByte(text[most_bytes])) {
    --most_bytes;
  }
  return text.substr(0, most_bytes);
}

[[nodiscard]] constexpr std::string_view WithoutLeadingSpaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

[[nodiscard]] constexpr std::string_view WithoutTrailingSpaces(std::string_view text) {
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

[[nodiscard]] constexpr std::string_view WithoutOuterSpaces(std::string_view text) {
  return WithoutLeadingSpaces(WithoutTrailingSpaces(text));
}

// Encloses `text` in `quote`, doubling each one inside, as SQL and parameter files do.
[[nodiscard]] std::string Quoted(std::string_view text, char quote);

[[nodiscard]] std::string_view WithoutByteOrderMark(std::string_view text);

// With blanks for control characters, so that a value cannot start a line of its own in a log.
[[nodiscard]] std::string OnOneLine(std::string text);

[[nodiscard]] std::string ToHex(std::string_view bytes);
[[nodiscard]] std::string FromHex(std::string_view digits);

}  // namespace trailgate
