#include "connectors/mysql/target/conflict_store.h"

#include "connectors/sql/conflict_table.h"

namespace trailgate::mysql {

ConflictStore::ConflictStore(Connection& connection, const TableName& checkpoint_table)
    : table_(connection, sql::ConflictTableOf(checkpoint_table), sql::kConflictTableMarks) {}

TableName ConflictStore::Create() const {
  const std::string body = sql::ConflictTableBodySql({.serial = "bigint AUTO_INCREMENT PRIMARY KEY",
                                                      .text = "longtext",
                                                      .csn = "bigint unsigned",
                                                      .time = "datetime(6)"});
  if (!table_.Provide(body)) {
    throw sql::NotAConflictTable(table_.Name());
  }
  return table_.Name();
}

}  // namespace trailgate::mysql
