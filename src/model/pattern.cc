#include "model/pattern.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/spelling.h"
#include "base/text.h"

namespace trailgate {
namespace {

std::size_t NextCharacter(std::string_view text, std::size_t at) {
  ++at;
  while (at < text.size() && IsContinuationByte(text[at])) {
    ++at;
  }
  return at;
}

bool PartMatches(const Name& pattern, std::string_view stored, bool shadowed) {
  if (shadowed && !pattern.quoted && !HasWildcard(pattern)) {
    return LowerCase(pattern.text) == stored;
  }
  return Matches(pattern, stored);
}

}  // namespace

bool HasWildcard(const Name& name) {
  return name.text.find_first_of("*?") != std::string::npos;
}

bool HasWildcard(const TablePattern& pattern) {
  return HasWildcard(pattern.schema) || HasWildcard(pattern.table);
}

// Only the latest * ever takes back characters, so no pattern costs more than quadratic time.
bool Matches(const Name& pattern, std::string_view stored) {
  const std::string_view wanted = pattern.text;
  const auto same = [&](char left, char right) {
    return pattern.quoted ? left == right : absl::ascii_tolower(left) == absl::ascii_tolower(right);
  };
  std::size_t in_wanted = 0;
  std::size_t in_stored = 0;
  std::optional<std::size_t> after_star;
  std::size_t star_end = 0;
  while (in_stored < stored.size()) {
    const bool more = in_wanted < wanted.size();
    if (more && wanted[in_wanted] == '*') {
      after_star = ++in_wanted;
      star_end = in_stored;
    } else if (more && wanted[in_wanted] == '?') {
      ++in_wanted;
      in_stored = NextCharacter(stored, in_stored);
    } else if (more && same(wanted[in_wanted], stored[in_stored])) {
      ++in_wanted;
      ++in_stored;
    } else if (after_star) {
      in_wanted = *after_star;
      star_end = NextCharacter(stored, star_end);
      in_stored = star_end;
    } else {
      return false;
    }
  }
  return wanted.find_first_not_of('*', in_wanted) == std::string_view::npos;
}

bool Matches(const TablePattern& pattern, const ListedTable& table) {
  if (!PartMatches(pattern.table, table.name.name, table.shadowed)) {
    return false;
  }
  if (pattern.schema.text.empty()) {
    return table.in_default_schema;
  }
  return PartMatches(pattern.schema, table.name.schema, table.shadowed);
}

std::string Folded(const Name& name) {
  return name.quoted ? name.text : LowerCase(name.text);
}

std::optional<std::size_t> FindName(const Name& name, std::span<const std::string_view> stored) {
  for (const std::string& spelling : {Folded(name), name.text}) {
    const auto exact = std::ranges::find(stored, spelling);
    if (exact != stored.end()) {
      return exact - stored.begin();
    }
  }
  const auto differs_in_case = [&](std::string_view other) {
    return EqualsIgnoreCase(other, name.text);
  };
  if (std::ranges::count_if(stored, differs_in_case) != 1) {
    return std::nullopt;
  }
  return std::ranges::find_if(stored, differs_in_case) - stored.begin();
}

std::size_t RequireColumn(const Name& name, const std::vector<std::string_view>& columns,
                          const TableName& table, const Location& where) {
  if (const std::optional<std::size_t> index = FindName(name, columns)) {
    return *index;
  }
  const std::optional<std::string> similar = NearestSpelling(name.text, columns);
  throw Error(ErrorCode::kNotFound,
              fmt::format("table {} has no column {}", ToString(table), ToString(name)),
              similar ? fmt::format("did you mean {}?", *similar)
                      : "correct the name, or add the column to the table",
              where);
}

std::string ToString(const Name& name) {
  return name.quoted ? Quoted(name.text, '"') : name.text;
}

std::string ToString(const TablePattern& pattern) {
  if (pattern.schema.text.empty()) {
    return ToString(pattern.table);
  }
  return ToString(pattern.schema) + '.' + ToString(pattern.table);
}

}  // namespace trailgate
