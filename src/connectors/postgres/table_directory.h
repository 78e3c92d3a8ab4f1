#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "connectors/postgres/connection.h"
#include "connectors/postgres/log_position.h"
#include "model/table_selection.h"

namespace trailgate::postgres {

struct SourceTable {
  Oid id = 0;
  ListedTable listed;
  // The table that it is a partition of, or 0.
  Oid parent = 0;
  // It holds no rows itself.
  bool partitioned = false;
  // It was made by CREATE TABLE ... PARTITION OF, so all its rows came in as its parent's.
  bool born_as_partition = false;
  bool unlogged = false;
  bool published = false;
  // pg_class.relreplident.
  char identity = 'd';
  bool has_key_identity = false;
  bool forbids_whole_rows = false;
  // It has a working trigger that records who changes it.
  bool logs_user = false;
  // The transaction that last altered it.
  std::uint32_t altered_by = 0;

  [[nodiscard]] bool LogsWholeRows() const { return identity == 'f'; }
};

// How a selection takes a table.
struct Placement {
  // The name that its rows travel under: its topmost selected ancestor, or its own.
  const SourceTable* root = nullptr;
  const TableSelection::Entry* entry = nullptr;

  [[nodiscard]] bool Selected() const { return root != nullptr; }
};

// The user tables of a database at one moment.
class TableDirectory {
 public:
  TableDirectory() = default;
  explicit TableDirectory(Connection& connection);

  [[nodiscard]] const std::map<Oid, SourceTable>& Tables() const { return tables_; }
  [[nodiscard]] std::vector<ListedTable> Listed() const;

  // It shows every transaction that committed before this point.
  [[nodiscard]] Lsn TakenAt() const { return taken_at_; }

  // Null if there is no such table.
  [[nodiscard]] const SourceTable* Find(Oid id) const;

  // The table, then its parent, and so on.
  [[nodiscard]] std::vector<const SourceTable*> Lineage(const SourceTable& table) const;

  // A partition is left out if it or any ancestor is excluded.
  [[nodiscard]] Placement Place(const SourceTable& table, const TableSelection& selection) const;

  // The tables that `selection` takes, partitions included.
  [[nodiscard]] std::vector<Oid> Selected(const TableSelection& selection) const;

  // Whether the same name in lower case is another table's.
  [[nodiscard]] bool IsShadowed(const TableName& name) const;

  // Gives a table the name and parent that it once had, even if it has been dropped since.
  void PutBack(const SourceTable& former);

  // Whether `pattern` names a table that exists.
  [[nodiscard]] bool Has(const TablePattern& pattern) const;

  // Says that a table does not exist, and which one may have been meant.
  [[nodiscard]] Error NoSuchTable(const TablePattern& pattern) const;

 private:
  Lsn taken_at_ = 0;
  std::map<Oid, SourceTable> tables_;
  std::set<TableName> names_;
};

// How users may write `name` when no other table's name differs from it only in case.
[[nodiscard]] ListedTable ListedAs(TableName name);

}  // namespace trailgate::postgres
