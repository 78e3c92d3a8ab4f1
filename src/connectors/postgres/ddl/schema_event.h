#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/postgres/result.h"
#include "model/table_name.h"

namespace trailgate::postgres {

// Something in the catalog, before and after a command. A side is empty where it did not exist.
//
//   kind                       id                        fields
//   table                      0                         as in catalog_queries.h
//   column                     its number                the same
//   index, check, key, parent  its OID                   the same
//   type, clause               0, or the clause's OID    as in object_sql.h
//   rewrite                    PostgreSQL's reasons      only before
//   rows                       0                         only after, if the table may have some
//   missing                    a new column's number     only after: the value in older rows
//   user                       a table with this type    only after
//   edge, object               0                         only after: what Dependencies reads
//
// A rename elsewhere changes the SQL of a part, so only ids and names tell what was done to it.
struct CatalogPart {
  // A table's OID, a type's negated, or 0.
  std::int64_t owner = 0;
  std::string kind;
  Oid id = 0;
  Fields before;
  Fields after;

  [[nodiscard]] ResultRow Before() const { return ResultRow(before); }
  [[nodiscard]] ResultRow After() const { return ResultRow(after); }
  [[nodiscard]] bool IsAdded() const { return before.empty() && !after.empty(); }
  [[nodiscard]] bool IsRemoved() const { return !before.empty() && after.empty(); }
  [[nodiscard]] bool Stays() const { return !before.empty() && !after.empty(); }
  [[nodiscard]] bool Changes(const char* field) const {
    return Stays() && Before().Text(field) != After().Text(field);
  }
};

// What one command did, as the event triggers log it. Narrowed to one table, it is a Ddl's
// `native`.
struct SchemaEvent {
  // Throws kDamaged.
  [[nodiscard]] static SchemaEvent Parse(std::string_view text);
  [[nodiscard]] std::string Serialized() const;

  [[nodiscard]] ResultRow Facts() const { return ResultRow(facts); }
  [[nodiscard]] std::vector<const CatalogPart*> All(std::string_view kind) const;

  // The command's `tag`, `user`, `query` and `context`; the server's `version`; any `failure`.
  // Its `depth` is less than that of a command inside it. One that `is_start` has no parts.
  Fields facts;
  std::vector<CatalogPart> parts;
};

// Of a table, or of the one that a key or a parent points at.
[[nodiscard]] TableName NameIn(const Fields& fields);

}  // namespace trailgate::postgres
