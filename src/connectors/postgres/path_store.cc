#include "connectors/postgres/path_store.h"

#include <fmt/format.h>

#include <map>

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

// By itself it need not wait for the disk, as any rows that rely on it are committed later. The
// order keeps two Replicats that add the same names from deadlocking.
std::vector<PathNote> PathStore::Add(std::span<const PathNote> notes) const {
  std::vector<std::string> rows;
  std::vector<std::string> names;
  for (const PathNote& note : notes) {
    names.push_back(Literal(note.name));
    rows.push_back(fmt::format("({}, {}, {}, {})", names.back(), Literal(note.owner),
                               Literal(note.body), rows.size()));
  }
  const std::vector<PathNote> found = sql::ReadPathNotes(table_.Run(fmt::format(
      R"({0} INSERT INTO {1} SELECT name, owner, body
             FROM (VALUES {2}) AS note(name, owner, body, place) ORDER BY name, place
             ON CONFLICT DO NOTHING;
         SELECT * FROM {1} WHERE note_name IN ({3}))",
      connection_.InTransaction() ? "" : "SET LOCAL synchronous_commit = off;", table_.Sql(),
      fmt::join(rows, ", "), fmt::join(names, ", "))));
  std::map<std::string_view, const PathNote*> by_name;
  for (const PathNote& note : found) {
    by_name.emplace(note.name, &note);
  }
  std::vector<PathNote> held;
  held.reserve(notes.size());
  for (const PathNote& note : notes) {
    held.push_back(*by_name.try_emplace(note.name, &note).first->second);
  }
  return held;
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
