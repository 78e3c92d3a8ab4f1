#include "syntax/utf8.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/text.h"

namespace trailgate {
namespace {

// Indexed by the number of bytes that follow the first.
constexpr std::array<char32_t, 4> kSmallest = {0, 0x80, 0x800, 0x10000};
constexpr std::array<char32_t, 4> kLeadBits = {0, 0xC0, 0xE0, 0xF0};
constexpr char32_t kLargest = 0x10FFFF;

}  // namespace

char32_t TakeCharacter(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) {
    return lead;
  }
  const auto following = static_cast<std::size_t>(std::countl_one(lead) - 1);
  if (following == 0 || following >= kSmallest.size() || following > text.size()) {
    return kInvalidCharacter;
  }
  char32_t character = lead ^ kLeadBits[following];
  for (const char byte : text.substr(0, following)) {
    if (!IsContinuationByte(byte)) {
      return kInvalidCharacter;
    }
    character = (character << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  text.remove_prefix(following);
  const bool valid =
      character >= kSmallest[following] && character <= kLargest && !IsSurrogate(character);
  return valid ? character : kInvalidCharacter;
}

void AppendCharacter(char32_t character, std::string& text) {
  auto following = std::ranges::upper_bound(kSmallest, character) - kSmallest.begin() - 1;
  text += static_cast<char>(kLeadBits[following] | (character >> (6 * following)));
  while (following-- > 0) {
    text += static_cast<char>(0x80U | ((character >> (6 * following)) & 0x3FU));
  }
}

}  // namespace trailgate
