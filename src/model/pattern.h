#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/table_name.h"

namespace trailgate {

// A schema, table or column name as a user wrote it, without its quotes.
struct Name {
  std::string text;
  bool quoted = false;

  bool operator==(const Name&) const = default;
};

// [schema.]table, where * is any run of characters and ? is any one. Unquoted parts ignore case.
struct TablePattern {
  // Empty if it was left out, which means the database's default schema.
  Name schema;
  Name table;
  Location where;
};

[[nodiscard]] bool HasWildcard(const Name& name);
[[nodiscard]] bool HasWildcard(const TablePattern& pattern);
[[nodiscard]] bool Matches(const Name& pattern, std::string_view stored);
[[nodiscard]] bool Matches(const TablePattern& pattern, const ListedTable& table);

// A quoted name as it stands, and an unquoted one in lower case.
[[nodiscard]] std::string Folded(const Name& name);

// Which of the `stored` names is meant: a quoted name's exact spelling or an unquoted one's lower
// case, else the spelling as written, else the only one that differs just in case.
[[nodiscard]] std::optional<std::size_t> FindName(const Name& name,
                                                  std::span<const std::string_view> stored);

template <typename Named>
[[nodiscard]] std::vector<std::string_view> NamesOf(const std::vector<Named>& items) {
  std::vector<std::string_view> names;
  names.reserve(items.size());
  for (const Named& item : items) {
    names.emplace_back(item.name);
  }
  return names;
}

// Like FindName() for a table's columns, but throws kNotFound, placed at `where`.
[[nodiscard]] std::size_t RequireColumn(const Name& name,
                                        const std::vector<std::string_view>& columns,
                                        const TableName& table, const Location& where);

// As it would be written in a parameter file.
[[nodiscard]] std::string ToString(const Name& name);
[[nodiscard]] std::string ToString(const TablePattern& pattern);

}  // namespace trailgate
