#include "connectors/mysql/target/conflict_store.h"

#include "connectors/sql/conflict_table.h"

namespace trailgate::mysql {

ConflictStore::ConflictStore(Connection& connection, const TableName& checkpoint_table)
    : table_(connection, sql::ConflictTableOf(checkpoint_table), sql::kConflictTableMarks) {}

TableName ConflictStore::Create() const {
  const std::optional<bool> is_ours = table_.IsOurs();
  if (!is_ours) {
    table_.Create(sql::ConflictTableBodySql({.serial = "bigint AUTO_INCREMENT PRIMARY KEY",
                                             .text = "longtext",
                                             .csn = "bigint unsigned",
                                             .time = "datetime(6)"}));
  } else if (!*is_ours) {
    throw sql::NotAConflictTable(table_.Name());
  }
  return table_.Name();
}

void ConflictStore::DropIfEmpty() const {
  if (table_.IsOurs().value_or(false) && !table_.HasRows()) {
    table_.Drop();
  }
}

}  // namespace trailgate::mysql
