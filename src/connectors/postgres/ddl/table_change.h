#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "connectors/postgres/ddl/schema_event.h"
#include "model/table_selection.h"

namespace trailgate::postgres {

// An event narrowed to one table and the partitions whose rows travel under its name. A table that
// is attached or detached leaves one of these, and joins another.
struct TableChange : SchemaEvent {
  [[nodiscard]] std::int64_t Subject() const { return Facts().Integer("subject"); }
  [[nodiscard]] const CatalogPart& Table() const;
  // Those of the table itself, in order of id.
  [[nodiscard]] std::vector<const CatalogPart*> Own(std::string_view kind) const;
  [[nodiscard]] std::vector<const CatalogPart*> Partitions() const;
  [[nodiscard]] bool HasRows() const { return !All("rows").empty(); }
  // The bits of pg_event_trigger_table_rewrite_reason().
  [[nodiscard]] Oid RewriteReasons() const;
};

// The tables of an event, as they were arranged before it and after.
class TableTree {
 public:
  using Side = Fields CatalogPart::*;

  TableTree(const SchemaEvent& event, const TableSelection& selection);

  // The table, then its parent, and so on. Empty if it is not on that side.
  [[nodiscard]] std::vector<const CatalogPart*> Lineage(std::int64_t table, Side side) const;

  // The topmost of those that is selected, or else the topmost. Null if there are none.
  [[nodiscard]] const CatalogPart* Carrier(std::int64_t table, Side side) const;

 private:
  const TableSelection& selection_;
  std::map<std::int64_t, const CatalogPart*> tables_;
};

// Some may change nothing. An index or constraint that PostgreSQL has only made anew stays, and one
// that a copy must make anew is removed and added.
[[nodiscard]] std::vector<TableChange> SplitByTable(const SchemaEvent& event,
                                                    const TableTree& tree);

// The field that names a part of this kind.
[[nodiscard]] const char* NameField(const CatalogPart& part);

[[nodiscard]] bool IsRetyped(const CatalogPart& column);
// It stays, with another name or for other heirs.
[[nodiscard]] bool RedefinesNotNull(const CatalogPart& column);
// Or its generation.
[[nodiscard]] bool HasNewDefault(const CatalogPart& column);

}  // namespace trailgate::postgres
