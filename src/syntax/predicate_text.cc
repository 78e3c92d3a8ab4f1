#include "syntax/predicate_text.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "syntax/characters.h"

namespace trailgate {
namespace {

constexpr std::string_view kSqlBlanks = " \t\n";

// Each pair of quotes could be an empty text, as in a <> '' AND b <> ''.
bool MayHoldOnlyEmptyTexts(const std::string& text) {
  for (std::size_t at = text.find("''"); at != std::string::npos; at = text.find("''", at + 2)) {
    const bool ends_value =
        at + 2 == text.size() || text.find_first_of(" \t\n),|:", at + 2) == at + 2;
    if (!ends_value || at == 0 || text.find_last_of(" \t\n(,|=<>", at - 1) != at - 1) {
      return false;
    }
  }
  return true;
}

}  // namespace

bool QuoteEndsPredicate(const std::string& text, char quote, char32_t next, char32_t next_visible) {
  if (std::ranges::count(text, quote) % 2 != 0) {
    return false;
  }
  const std::size_t last = text.find_last_not_of(kSqlBlanks);
  const bool value_is_due = last != std::string::npos &&
                            std::string_view("=<>(,|~").find(text[last]) != std::string_view::npos;
  const bool ends_option = IsOneOf(next_visible, U";,") || IsLineEnd(next_visible);
  return !value_is_due && (ends_option || (IsBlank(next) && last + 1 == text.size()));
}

std::string PredicateSql(const std::string& text, char quote, const Location& where) {
  const std::string one(1, quote);
  std::string halved = absl::StrReplaceAll(text, {{one + one, one}});
  const auto left = std::ranges::count(halved, quote);
  if (left == 0 || left % 2 != 0 || 2 * left != std::ranges::count(text, quote)) {
    return text;
  }
  if (quote == '\'' && MayHoldOnlyEmptyTexts(text)) {
    throw Error(ErrorCode::kInvalidInput,
                "each '' in this predicate may be a doubled quote or an empty text",
                "put the predicate in double quotes, and write its SQL as it is", where);
  }
  return halved;
}

}  // namespace trailgate
