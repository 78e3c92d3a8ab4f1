#pragma once

#include <string_view>

// Text that is pasted from a web page or a word processor brings its own blanks and quotes.
namespace trailgate {

// What a Scanner sees past its last character.
inline constexpr char32_t kNoCharacter = U'\0';

[[nodiscard]] constexpr bool IsOneOf(char32_t character, std::u32string_view set) {
  return set.find(character) != std::u32string_view::npos;
}

[[nodiscard]] constexpr bool IsLineEnd(char32_t character) {
  return character == U'\n' || character == kNoCharacter;
}

[[nodiscard]] constexpr bool IsBlank(char32_t character) {
  return IsOneOf(character, U" \t\f\v\x1A\u00A0\u202F\u3000\uFEFF") ||
         (character >= U'\u2000' && character <= U'\u200B');
}

[[nodiscard]] constexpr bool IsBlankOrLineEnd(char32_t character) {
  return IsBlank(character) || IsLineEnd(character);
}

[[nodiscard]] constexpr bool IsSingleQuote(char32_t character) {
  return IsOneOf(character, U"'\u2018\u2019");
}

[[nodiscard]] constexpr bool IsDoubleQuote(char32_t character) {
  return IsOneOf(character, U"\"\u201C\u201D\u201E");
}

[[nodiscard]] constexpr bool IsQuote(char32_t character) {
  return IsSingleQuote(character) || IsDoubleQuote(character);
}

// What publishing software makes of two hyphens.
[[nodiscard]] constexpr bool IsDash(char32_t character) {
  return IsOneOf(character, U"\u2013\u2014");
}

[[nodiscard]] constexpr bool IsLetter(char32_t character) {
  return (character >= U'a' && character <= U'z') || (character >= U'A' && character <= U'Z');
}

[[nodiscard]] constexpr bool IsVariableCharacter(char32_t character) {
  return IsLetter(character) || (character >= U'0' && character <= U'9') || character == U'_';
}

[[nodiscard]] constexpr bool IsWordCharacter(char32_t character) {
  if (character < 0x80) {
    return IsVariableCharacter(character) || IsOneOf(character, U"$#\\");
  }
  return !IsBlank(character) && !IsQuote(character);
}

}  // namespace trailgate
