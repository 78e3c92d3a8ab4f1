#include "connectors/sqlite/path_store.h"

#include <fmt/core.h>

#include "connectors/sql/path_table.h"

namespace trailgate::sqlite {

PathStore::PathStore(const Database& database, const TableName& checkpoint_table)
    : database_(database),
      table_(sql::PathTableOf(checkpoint_table)),
      quoted_(QuotedName(table_.name)) {}

std::vector<PathNote> PathStore::Open() const {
  database_.Execute(
      fmt::format("CREATE TABLE IF NOT EXISTS {} ({})", quoted_, sql::kPathTableBody));
  if (!IsPathTable(database_, table_.name)) {
    throw sql::NotAPathTable(table_);
  }
  std::vector<PathNote> notes;
  for (Statement row(database_, "SELECT note_name, note_owner, note_body FROM " + quoted_);
       row.Next();) {
    notes.push_back({row.Text(0), row.Text(1), row.Text(2)});
  }
  return notes;
}

PathNote PathStore::Add(const PathNote& note) const {
  database_.Execute(fmt::format("INSERT OR IGNORE INTO {} VALUES (?1, ?2, ?3)", quoted_),
                    {note.name, note.owner, note.body});
  Statement held(database_,
                 fmt::format("SELECT note_owner, note_body FROM {} WHERE note_name = ?1", quoted_),
                 {note.name});
  return held.Next() ? PathNote{note.name, held.Text(0), held.Text(1)} : note;
}

void PathStore::Delete(const std::string& name) const {
  database_.Execute(fmt::format("DELETE FROM {} WHERE note_name = ?1", quoted_), {name});
}

void PathStore::DeleteAllOf(const CheckpointKey& key) const {
  if (IsPathTable(database_, table_.name)) {
    database_.Execute(fmt::format("DELETE FROM {} WHERE note_owner = ?1", quoted_), {key.group_id});
  }
}

void PathStore::DropIfEmpty() const {
  if (IsPathTable(database_, table_.name) &&
      database_.CountRows(fmt::format("SELECT 1 FROM {} LIMIT 1", quoted_)) == 0) {
    database_.Execute("DROP TABLE " + quoted_);
  }
}

bool IsPathTable(const Database& database, const std::string& name) {
  return database.CountRows(fmt::format("SELECT 1 FROM pragma_table_info(?1) WHERE name IN {}",
                                        sql::kPathTableMarks),
                            {name}) == 3;
}

}  // namespace trailgate::sqlite
