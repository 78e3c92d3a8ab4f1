#pragma once

#include <algorithm>
#include <string_view>

namespace trailgate::mysql {

// Removes the text up to and including the first `separator`, and returns what was before it.
constexpr std::string_view TakeUntil(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

// In `shape`, 0 stands for any digit.
[[nodiscard]] constexpr bool HasShape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape, [](char given, char wanted) {
    return wanted == '0' ? given >= '0' && given <= '9' : given == wanted;
  });
}

}  // namespace trailgate::mysql
