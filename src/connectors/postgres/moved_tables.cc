#include "connectors/postgres/moved_tables.h"

#include <fmt/core.h>

#include <algorithm>

namespace trailgate::postgres {
namespace {

const SourceTable* TableCalled(const TableDirectory& directory, const TableName& name) {
  const auto found = std::ranges::find_if(
      directory.Tables(), [&](const auto& entry) { return entry.second.listed.name == name; });
  return found == directory.Tables().end() ? nullptr : &found->second;
}

// It is common to make a partition as an empty table of its own, which must not cost a load.
bool HadRowsWhenAttached(Connection& connection, const SourceTable& table) {
  const Result older =
      connection.Try(fmt::format(R"(SELECT FROM ONLY {} t WHERE age(t.xmin) NOT BETWEEN 0 AND (
                       SELECT age(h.xmin) - 1 FROM pg_inherits h WHERE h.inhrelid = $1) LIMIT 1)",
                                 Identifier(table.listed.name)),
                     {std::to_string(table.id)});
  if (older.Failed() && older.IsTransient()) {
    throw older.ToError();
  }
  return older.Failed() || !older.Empty();
}

}  // namespace

std::map<Oid, CaptureStart> StartsOfMovedTables(Connection& connection,
                                                const TableDirectory& directory,
                                                const TableSelection& selection,
                                                const std::map<Oid, CaptureStart>& starts) {
  std::map<Oid, CaptureStart> moved;
  for (const auto& [id, start] : starts) {
    const SourceTable* const table = directory.Find(id);
    if (table == nullptr || directory.Lineage(*table).back()->listed.name == start.root) {
      continue;
    }
    const SourceTable* const successor = TableCalled(directory, start.root);
    const Placement placement = directory.Place(*table, selection);
    // The earlier changes of a detached partition are placed by its record.
    const bool is_detached = table->parent == 0 && successor != nullptr && successor->partitioned;
    const bool is_attached = successor == table;
    // One that has given its name to another may get it back.
    const bool matters = is_attached ? placement.Selected() && placement.root != table
                                     : placement.Selected() || successor != nullptr;
    if (is_detached || !matters) {
      continue;
    }
    const bool had_rows = !is_attached || HadRowsWhenAttached(connection, *table);
    const Result now = connection.Execute("SELECT pg_current_wal_insert_lsn() AS lsn");
    moved[id] = {.root = directory.Lineage(*table).back()->listed.name,
                 .lsn = ParseLsn(now.First().Text("lsn")),
                 .had_rows = had_rows};
  }
  return moved;
}

}  // namespace trailgate::postgres
