#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/mysql/catalog.h"
#include "connectors/mysql/ddl/expression.h"
#include "connectors/mysql/ddl/keys.h"

namespace trailgate::mysql::ddl {

// A character set, a collation, both or neither.
struct Collating {
  std::string charset;
  std::string collation;
  // By MariaDB's COLLATE DEFAULT, which is the default of the character set in force.
  bool resets = false;

  // Takes one of them, if it is there.
  bool Read(Cursor& in);
  [[nodiscard]] bool IsBinary() const { return charset == "binary" || collation == "binary"; }
  // Servers differ in a character set's default collation, so the source's is named.
  [[nodiscard]] std::string Collation(const Session& session) const;
  [[nodiscard]] std::string Sql(const Session& session) const;
};

// A column's definition, as CREATE TABLE and ALTER TABLE give it.
struct ColumnSpec {
  // As the catalog would describe it, but for its default.
  CatalogColumn facts;
  // BINARY stands here as the collation "bin".
  Collating collating;
  // As in TypeName. With the collation, which may be the table's, it settles the type.
  std::uint64_t characters = 0;
  bool says_null = false;
  std::optional<Expression> default_value;
  bool is_primary = false;
  bool is_unique = false;
  // Their names, which may be empty.
  std::vector<std::string> checks;
  std::optional<ForeignKeySpec> link;

  // What stands before and after DEFAULT, without the link.
  std::string type_sql;
  std::string attributes_sql;
};

// `holds_bytes` is whether its table's character set is binary.
[[nodiscard]] ColumnSpec ReadColumn(Cursor& in, const Session& session, bool holds_bytes);

}  // namespace trailgate::mysql::ddl
