#include "connectors/postgres/load_store.h"

#include <fmt/format.h>

#include "connectors/sql/load_table.h"

namespace trailgate::postgres {

LoadStore::LoadStore(Connection& connection, TableName checkpoint_table)
    : checkpoint_table_(std::move(checkpoint_table)),
      table_(connection, sql::LoadTableOf(checkpoint_table_), sql::kLoadTableMarks,
             "the record of loads") {}

std::vector<TableLoad> LoadStore::Read(const CheckpointKey& key) {
  if (!table_.IsOurs().value_or(false)) {
    return {};
  }
  const Result result =
      table_.Run(fmt::format("SELECT {} FROM {} WHERE group_name = $1 AND group_key = $2",
                             sql::LoadColumnsSql(), table_.Sql()),
                 {key.group_name, key.group_id});
  std::vector<sql::LoadRow> rows;
  for (const ResultRow& found : result.Rows()) {
    int column = 0;
    for (std::string& text : rows.emplace_back()) {
      text = found.At(column++).Text();
    }
  }
  return sql::FromLoadRows(key, rows);
}

void LoadStore::Write(const CheckpointKey& key, std::span<const TablePair> ended,
                      std::span<const TableLoad> loads) {
  if (!table_.Create(sql::LoadTableBodySql("text", "bigint", "numeric(20)"), checkpoint_table_,
                     OwnTable::Sharing::kWithAll)) {
    throw sql::NotALoadTable(table_.Name());
  }
  std::string excluded;
  for (const sql::LoadColumn& column : sql::kLoadColumns) {
    excluded.append(excluded.empty() ? "excluded." : ", excluded.").append(column.name);
  }
  std::string sql;
  for (const TablePair& pair : ended) {
    sql += fmt::format("DELETE FROM {} WHERE {};", table_.Sql(),
                       sql::IsLoadSql(sql::ToLoadRow(key, {pair}), Literal));
  }
  for (const TableLoad& load : loads) {
    sql::LoadRow row = sql::ToLoadRow(key, load);
    for (std::string& text : row) {
      text = Literal(text);
    }
    sql += fmt::format(
        "INSERT INTO {0} ({1}) VALUES ({2}) ON CONFLICT ({3}) DO UPDATE SET ({1}) = ({4});",
        table_.Sql(), sql::LoadColumnsSql(), fmt::join(row, ", "), sql::LoadKeySql(), excluded);
  }
  table_.Run(sql);
}

void LoadStore::Delete(const CheckpointKey& key) {
  if (table_.IsOurs().value_or(false)) {
    table_.Run(fmt::format("DELETE FROM {} WHERE group_name = $1 AND group_key = $2", table_.Sql()),
               {key.group_name, key.group_id});
  }
}

}  // namespace trailgate::postgres
