#include "connectors/postgres/path_store.h"

#include <fmt/core.h>

#include "connectors/sql/path_table.h"

namespace trailgate::postgres {

PathStore::PathStore(Connection& connection, const TableName& checkpoint_table)
    : connection_(connection),
      checkpoint_table_(checkpoint_table),
      table_(connection, sql::PathTableOf(checkpoint_table), sql::kPathTableMarks,
             "the record of paths") {}

std::vector<PathNote> PathStore::Open() const {
  if (!table_.IsOurs().value_or(false)) {
    connection_.Execute("BEGIN");
    try {
      if (!table_.Create(sql::kPathTableBody, checkpoint_table_, OwnTable::Sharing::kWithAll)) {
        throw sql::NotAPathTable(table_.Name());
      }
    } catch (const Error& error) {
      if (error.Code() == ErrorCode::kPermissionDenied) {
        connection_.Execute("ROLLBACK");
      }
      throw;
    }
    connection_.Execute("COMMIT");
  }
  return sql::ReadPathNotes(table_.Run("SELECT * FROM " + table_.Sql()));
}

// By itself it need not wait for the disk, as any rows that rely on it are committed later.
PathNote PathStore::Add(const PathNote& note) const {
  const std::vector<PathNote> held = sql::ReadPathNotes(table_.Run(
      fmt::format("{0} INSERT INTO {1} VALUES ({2}, {3}, {4}) ON CONFLICT DO NOTHING; "
                  "SELECT * FROM {1} WHERE note_name = {2}",
                  connection_.InTransaction() ? "" : "SET LOCAL synchronous_commit = off;",
                  table_.Sql(), Literal(note.name), Literal(note.owner), Literal(note.body))));
  return held.empty() ? note : held.front();
}

void PathStore::Delete(const std::string& name) const {
  table_.Run(fmt::format("DELETE FROM {} WHERE note_name = $1", table_.Sql()), {name});
}

void PathStore::DeleteAllOf(const CheckpointKey& key) const {
  if (table_.IsOurs().value_or(false)) {
    table_.Run(fmt::format("DELETE FROM {} WHERE note_owner = $1", table_.Sql()), {key.group_id});
  }
}

void PathStore::DropIfEmpty() const {
  table_.DropIfEmpty();
}

}  // namespace trailgate::postgres
