#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace trailgate::sql {

// Where engines differ in what hides a character from the SQL around it.
struct SqlSyntax {
  // $tag$...$tag$, E'\'' and comments within comments.
  bool has_postgres_quoting = false;
  // [name] and `name`.
  bool has_bracketed_names = false;
  // `name`, "text", 'it\'s' and # comments.
  bool has_mysql_quoting = false;
};

struct SqlToken {
  enum class Kind : std::uint8_t { kWord, kQuotedName, kString, kNumber, kSymbol };

  Kind kind = Kind::kSymbol;
  // A symbol is one character, or the two of a :: cast.
  std::string_view text;
  // The blanks and comments before it.
  std::string_view gap;

  // Whether it is this keyword or symbol, in any letter case.
  [[nodiscard]] bool Is(std::string_view wanted) const;
  [[nodiscard]] bool IsOneOf(std::initializer_list<std::string_view> wanted) const;
  [[nodiscard]] bool IsName() const { return kind == Kind::kWord || kind == Kind::kQuotedName; }

  // A word in lower case; anything quoted, without its quotes.
  [[nodiscard]] std::string Name() const;
};

// The tokens view `sql`. Semicolons at the end are left out. Throws if a quote or comment is open.
[[nodiscard]] std::vector<SqlToken> Tokenize(std::string_view sql, SqlSyntax syntax,
                                             const Location& where);

}  // namespace trailgate::sql
