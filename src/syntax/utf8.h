#pragma once

#include <string>
#include <string_view>

namespace trailgate {

// Stands for a byte that is not part of a UTF-8 character.
inline constexpr char32_t kInvalidCharacter = U'\uFFFD';

[[nodiscard]] constexpr bool IsSurrogate(char32_t character) {
  return character >= 0xD800 && character <= 0xDFFF;
}

// Removes the first character from `text`, which is not empty.
[[nodiscard]] char32_t TakeCharacter(std::string_view& text);

void AppendCharacter(char32_t character, std::string& text);

}  // namespace trailgate
