#include "syntax/escapes.h"

#include <charconv>
#include <cstdint>

#include "syntax/utf8.h"

namespace trailgate {
namespace {

char32_t TakeCodePoint(std::string_view& rest, std::size_t digits, int base,
                       const Location& where) {
  const std::string number(rest.substr(0, digits));
  std::uint32_t value = 0;
  const char* const stop =
      std::from_chars(number.data(), number.data() + number.size(), value, base).ptr;
  if (stop != number.data() + digits || value == 0 || IsSurrogate(value)) {
    throw Error(ErrorCode::kInvalidInput, "an escape here does not stand for a character",
                R"(write \uXXXX, \xHH or \ooo with all its digits, or \\ for a backslash)", where);
  }
  rest.remove_prefix(digits);
  return value;
}

}  // namespace

std::string Unescaped(const Token& token) {
  std::string text;
  std::string_view rest = token.text;
  while (!rest.empty()) {
    const char escape = rest.size() > 1 && rest.front() == '\\' ? rest[1] : '\0';
    if (escape == 'u' || escape == 'x') {
      rest.remove_prefix(2);
      AppendCharacter(TakeCodePoint(rest, escape == 'u' ? 4 : 2, 16, token.where), text);
    } else if (escape >= '0' && escape <= '3') {
      rest.remove_prefix(1);
      AppendCharacter(TakeCodePoint(rest, 3, 8, token.where), text);
    } else {
      text += rest.front();
      rest.remove_prefix(escape == '\\' ? 2 : 1);
    }
  }
  return text;
}

}  // namespace trailgate
