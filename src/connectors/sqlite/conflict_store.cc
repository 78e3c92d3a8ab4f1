#include "connectors/sqlite/conflict_store.h"

#include <fmt/core.h>

#include "connectors/sql/conflict_table.h"

namespace trailgate::sqlite {

ConflictStore::ConflictStore(const Database& database, const TableName& checkpoint_table)
    : database_(database), table_(sql::ConflictTableOf(checkpoint_table)) {}

TableName ConflictStore::Create() const {
  const std::string body = sql::ConflictTableBodySql(
      {.serial = "INTEGER PRIMARY KEY", .text = "TEXT", .csn = "TEXT", .time = "TEXT"});
  database_.Execute(
      fmt::format("CREATE TABLE IF NOT EXISTS {} ({})", QuotedName(table_.name), body));
  if (!IsConflictTable(database_, table_.name)) {
    throw sql::NotAConflictTable(table_);
  }
  return table_;
}

void ConflictStore::DropIfEmpty() const {
  const std::string name = QuotedName(table_.name);
  if (IsConflictTable(database_, table_.name) &&
      database_.CountRows(fmt::format("SELECT 1 FROM {} LIMIT 1", name)) == 0) {
    database_.Execute("DROP TABLE " + name);
  }
}

bool IsConflictTable(const Database& database, const std::string& name) {
  return database.CountRows(fmt::format("SELECT 1 FROM pragma_table_info(?1) WHERE name IN {}",
                                        sql::kConflictTableMarks),
                            {name}) == sql::kConflictTableMarkCount;
}

}  // namespace trailgate::sqlite
