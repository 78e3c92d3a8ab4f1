#include "connectors/mysql/target/load_store.h"

#include <fmt/format.h>

#include "connectors/sql/load_table.h"

namespace trailgate::mysql {

LoadStore::LoadStore(Connection& connection, const TableName& checkpoint_table)
    : connection_(connection),
      table_(connection, sql::LoadTableOf(checkpoint_table), sql::kLoadTableMarks) {}

std::vector<TableLoad> LoadStore::Read(const CheckpointKey& key) const {
  if (!table_.Exists()) {
    return {};
  }
  const Result result =
      table_.Run(fmt::format("SELECT {} {}", sql::LoadColumnsSql(), table_.FromRowsSql(key)));
  std::vector<sql::LoadRow> rows;
  for (const ResultRow& found : result.Rows()) {
    std::size_t column = 0;
    for (std::string& text : rows.emplace_back()) {
      text = found.At(column++).Text();
    }
  }
  return sql::FromLoadRows(key, rows);
}

void LoadStore::Write(const CheckpointKey& key, std::span<const TablePair> ended,
                      std::span<const TableLoad> loads) const {
  const std::optional<bool> is_ours = table_.IsOurs();
  if (!is_ours) {
    // CREATE TABLE would commit this connection's writes. Six such names just fit in a key.
    Connection other(connection_.Address());
    OwnTable(other, table_.Name(), sql::kLoadTableMarks)
        .Create(sql::LoadTableBodySql("varbinary(500)", "bigint", "bigint unsigned"));
  } else if (!*is_ours) {
    throw sql::NotALoadTable(table_.Name());
  }
  for (const TablePair& pair : ended) {
    table_.Run(fmt::format("DELETE FROM {} WHERE {}", table_.Sql(),
                           sql::IsLoadSql(sql::ToLoadRow(key, {pair}), Literal)));
  }
  for (const TableLoad& load : loads) {
    sql::LoadRow row = sql::ToLoadRow(key, load);
    for (std::string& text : row) {
      text = Literal(text);
    }
    table_.Run(fmt::format("REPLACE INTO {} ({}) VALUES ({})", table_.Sql(), sql::LoadColumnsSql(),
                           fmt::join(row, ", ")));
  }
}

void LoadStore::Delete(const CheckpointKey& key) const {
  if (table_.Exists()) {
    table_.DeleteRows(key);
  }
}

}  // namespace trailgate::mysql
