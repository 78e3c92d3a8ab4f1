#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "connectors/sql/tokens.h"
#include "connectors/sqlite/canonical_value.h"
#include "connectors/sqlite/database.h"
#include "model/schema.h"

namespace trailgate::sqlite {

// All that a reader of the change log must know about a column.
struct LoggedColumn {
  std::string name;
  std::string declared_type;
  bool strict = false;
  bool in_key = false;

  [[nodiscard]] ColumnType Type() const;
  [[nodiscard]] ValueForm Form() const;

  bool operator==(const LoggedColumn&) const = default;
};

struct SourceIndex {
  struct Term {
    // Empty for an expression.
    std::optional<std::size_t> column;
    std::string sql;
    std::string collation;
  };

  std::string name;
  bool unique = false;
  bool is_primary_key = false;
  std::vector<Term> terms;
  // Of a partial index.
  std::string condition;
  // Its CREATE INDEX from the opening bracket on. Empty if a constraint of the table made it.
  std::string body;
};

struct SourceTable {
  struct ColumnRules {
    bool not_null = false;
    bool generated = false;
    // Empty if it has none.
    std::string default_sql;
    std::string collation;
  };

  std::string name;
  std::vector<LoggedColumn> columns;
  // One for each column.
  std::vector<ColumnRules> rules;
  std::vector<std::size_t> primary_key;
  std::vector<SourceIndex> indexes;
  bool has_rowid = false;
  bool has_autoincrement = false;
  // A name of the rowid that no column hides; empty if there is none.
  std::string rowid_name;

  // Its INTEGER PRIMARY KEY, which numbers new rows.
  [[nodiscard]] std::optional<std::size_t> RowidColumn() const;
};

// A source's tables are in the schema "main", which may be left out.
[[nodiscard]] ListedTable ListedSourceTable(const std::string& name);

// The application's ordinary tables, in order of name.
[[nodiscard]] std::vector<ListedTable> ListSourceTables(const Database& database);

[[nodiscard]] SourceTable ReadSourceTable(const Database& database, const std::string& name);

[[nodiscard]] std::shared_ptr<const TableSchema> SchemaOf(const std::string& name,
                                                          std::span<const LoggedColumn> columns);

// Of a statement that SQLite has stored.
[[nodiscard]] std::vector<sql::SqlToken> StoredTokens(std::string_view statement);

// The text from the first token to the last.
[[nodiscard]] std::string TextOf(std::span<const sql::SqlToken> tokens);

}  // namespace trailgate::sqlite
