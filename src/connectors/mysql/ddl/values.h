#pragma once

#include <optional>
#include <string>

#include "connectors/mysql/catalog.h"
#include "connectors/mysql/ddl/expression.h"

// What DDL does to the values of a column. Where only the server could say, these do not guess.
namespace trailgate::mysql::ddl {

struct DefaultValue {
  // What follows DEFAULT on a copy.
  std::string sql;
  // Whether `old_rows` is what existing rows get.
  bool is_known = false;
  // Canonical text, unless it is NULL.
  std::optional<std::string> old_rows;
};

// Also gives `column` its default, as the catalog would show it.
[[nodiscard]] DefaultValue SettleDefault(const Expression& given, const Session& session,
                                         CatalogColumn& column);

// What existing rows get in a new column that has no default.
[[nodiscard]] DefaultValue ImplicitValue(const CatalogColumn& column);

// Whether every value that a strict session converts comes out the same.
[[nodiscard]] bool KeepsValues(const ColumnType& from, const ColumnType& to);

}  // namespace trailgate::mysql::ddl
