#include "connectors/sqlite/path_store.h"

#include <fmt/core.h>

#include "connectors/sql/path_table.h"

namespace trailgate::sqlite {

PathStore::PathStore(const Database& database, const TableName& checkpoint_table)
    : database_(database),
      table_(database, sql::PathTableOf(checkpoint_table), sql::kPathTableMarks) {}

std::vector<PathNote> PathStore::Open() const {
  if (!table_.Provide(sql::kPathTableBody)) {
    throw sql::NotAPathTable(table_.Name());
  }
  std::vector<PathNote> notes;
  for (Statement row(database_, "SELECT note_name, note_owner, note_body FROM " + table_.Sql());
       row.Next();) {
    notes.push_back({row.Text(0), row.Text(1), row.Text(2)});
  }
  return notes;
}

PathNote PathStore::Add(const PathNote& note) const {
  database_.Execute(fmt::format("INSERT OR IGNORE INTO {} VALUES (?1, ?2, ?3)", table_.Sql()),
                    {note.name, note.owner, note.body});
  Statement held(
      database_,
      fmt::format("SELECT note_owner, note_body FROM {} WHERE note_name = ?1", table_.Sql()),
      {note.name});
  return held.Next() ? PathNote{note.name, held.Text(0), held.Text(1)} : note;
}

void PathStore::Delete(const std::string& name) const {
  database_.Execute(fmt::format("DELETE FROM {} WHERE note_name = ?1", table_.Sql()), {name});
}

void PathStore::DeleteAllOf(const CheckpointKey& key) const {
  if (table_.Exists()) {
    database_.Execute(fmt::format("DELETE FROM {} WHERE note_owner = ?1", table_.Sql()),
                      {key.group_id});
  }
}

bool IsPathTable(const Database& database, const std::string& name) {
  return OwnTable(database, {.name = name}, sql::kPathTableMarks).Exists();
}

}  // namespace trailgate::sqlite
