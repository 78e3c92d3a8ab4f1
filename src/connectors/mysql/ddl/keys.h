#pragma once

#include <string>
#include <vector>

#include "connectors/mysql/ddl/cursor.h"
#include "connectors/mysql/ddl/session.h"
#include "model/table_definition.h"

// The syntax of indexes and constraints. A name that is left out is empty.
namespace trailgate::mysql::ddl {

struct IndexSpec {
  // PRIMARY KEY, UNIQUE KEY, KEY, FULLTEXT KEY...
  std::string kind;
  std::string name;
  bool if_absent = false;
  // An expression has an empty name.
  std::vector<std::string> columns;
  // Not on prefixes or expressions, and neither FULLTEXT nor SPATIAL.
  bool is_on_whole_columns = true;
  std::string parts_sql;
  std::string options_sql;

  [[nodiscard]] bool IsPrimary() const { return kind == "PRIMARY KEY"; }
};

struct ForeignKeySpec {
  std::string name;
  std::string index_name;
  bool if_absent = false;
  std::vector<std::string> columns;
  // As it is written.
  TableName parent;
  std::vector<std::string> parent_columns;
  TableDefinition::ForeignKey::Action on_delete{};
  TableDefinition::ForeignKey::Action on_update{};
  std::string actions_sql;
};

// Its schema is empty if it is left out.
[[nodiscard]] TableName ReadWrittenName(Cursor& in);

// Takes any CONSTRAINT [name].
[[nodiscard]] std::string ReadConstraintName(Cursor& in);

[[nodiscard]] bool IsAtIndex(const Cursor& in);
// An index has two halves, between which CREATE INDEX names the table.
[[nodiscard]] IndexSpec ReadIndexHead(Cursor& in);
void ReadIndexBody(Cursor& in, const Session& session, IndexSpec& index);

[[nodiscard]] ForeignKeySpec ReadForeignKey(Cursor& in);
void ReadReference(Cursor& in, ForeignKeySpec& key);

// Returns CHECK (...).
[[nodiscard]] std::string ReadCheck(Cursor& in, const Session& session);

}  // namespace trailgate::mysql::ddl
