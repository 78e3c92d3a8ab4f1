#pragma once

#include <string>

#include "base/error.h"

// The text of SQLPREDICATE, in which GoldenGate's users double the inner quotes or do not.
namespace trailgate {

// Whether a quote that follows `text` ends it. `next` is the character after that quote, and
// `next_visible` the first that is not a blank.
[[nodiscard]] bool QuoteEndsPredicate(const std::string& text, char quote, char32_t next,
                                      char32_t next_visible);

// The SQL that `text` stands for. Throws if both readings make sense.
[[nodiscard]] std::string PredicateSql(const std::string& text, char quote, const Location& where);

}  // namespace trailgate
