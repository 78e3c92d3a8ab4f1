#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/sql/type_table.h"
#include "model/ddl.h"

// Short ways to write the neutral changes of a MySQL source.
namespace trailgate::schema_changes {

using enum SchemaChange::Kind;

inline TableDefinition::Column Typed(const std::string& name, std::string_view mysql_type,
                                     bool nullable = true, const char* default_text = nullptr) {
  TableDefinition::Column column{name, sql::ReadMysqlType(mysql_type), nullable};
  if (default_text != nullptr) {
    column.default_value = {TableDefinition::Default::Kind::kValue, default_text};
  }
  return column;
}

inline SchemaChange Added(const TableDefinition::Column& column,
                          std::optional<std::string> old_rows = std::nullopt) {
  return {.kind = kAddColumn, .column = column, .old_rows = std::move(old_rows)};
}

inline SchemaChange Altered(SchemaChange::Kind kind, const TableDefinition::Column& column) {
  return {.kind = kind, .column = column};
}

inline SchemaChange Keyed(SchemaChange::Kind kind, const std::string& name,
                          const std::vector<std::string>& columns, bool unique = false) {
  return {.kind = kind, .name = name, .columns = columns, .unique = unique};
}

// To the column id of one of Ddl::others.
inline SchemaChange Linked(const std::string& name, const std::string& column, std::size_t other) {
  return {.kind = kAddForeignKey,
          .name = name,
          .columns = {column},
          .other = other,
          .other_columns = {"id"}};
}

}  // namespace trailgate::schema_changes
