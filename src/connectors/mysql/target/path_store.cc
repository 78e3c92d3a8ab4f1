#include "connectors/mysql/target/path_store.h"

#include <fmt/core.h>

#include "connectors/sql/path_table.h"

namespace trailgate::mysql {

PathStore::PathStore(Connection& connection, const TableName& checkpoint_table)
    : table_(connection, sql::PathTableOf(checkpoint_table), sql::kPathTableMarks) {}

std::vector<PathNote> PathStore::Open() const {
  if (!table_.Provide(sql::kPathTableBody)) {
    throw sql::NotAPathTable(table_.Name());
  }
  return sql::ReadPathNotes(table_.Run("SELECT * FROM " + table_.Sql()));
}

PathNote PathStore::Add(const PathNote& note) const {
  const std::vector<PathNote> held = sql::ReadPathNotes(table_.Run(
      fmt::format("INSERT INTO {0} VALUES ({1}, {2}, {3}) ON DUPLICATE KEY UPDATE "
                  "note_name = note_name; SELECT * FROM {0} WHERE note_name = {1} FOR UPDATE",
                  table_.Sql(), Literal(note.name), Literal(note.owner), Literal(note.body))));
  return held.empty() ? note : held.front();
}

void PathStore::Delete(const std::string& name) const {
  table_.Run(fmt::format("DELETE FROM {} WHERE note_name = {}", table_.Sql(), Literal(name)));
}

void PathStore::DeleteAllOf(const CheckpointKey& key) const {
  if (table_.Exists()) {
    table_.Run(
        fmt::format("DELETE FROM {} WHERE note_owner = {}", table_.Sql(), Literal(key.group_id)));
  }
}

}  // namespace trailgate::mysql
