#include "connectors/sqlite/conflict_store.h"

#include "connectors/sql/conflict_table.h"

namespace trailgate::sqlite {

ConflictStore::ConflictStore(const Database& database, const TableName& checkpoint_table)
    : table_(database, sql::ConflictTableOf(checkpoint_table), sql::kConflictTableMarks) {}

TableName ConflictStore::Create() const {
  const std::string body = sql::ConflictTableBodySql(
      {.serial = "INTEGER PRIMARY KEY", .text = "TEXT", .csn = "TEXT", .time = "TEXT"});
  if (!table_.Provide(body)) {
    throw sql::NotAConflictTable(table_.Name());
  }
  return table_.Name();
}

}  // namespace trailgate::sqlite
