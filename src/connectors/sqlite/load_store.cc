#include "connectors/sqlite/load_store.h"

#include <fmt/format.h>

#include "connectors/sql/load_table.h"

namespace trailgate::sqlite {

LoadStore::LoadStore(const Database& database, const TableName& checkpoint_table)
    : database_(database),
      table_(database, sql::LoadTableOf(checkpoint_table), sql::kLoadTableMarks) {}

std::vector<TableLoad> LoadStore::Read(const CheckpointKey& key) const {
  if (!table_.Exists()) {
    return {};
  }
  Statement query(database_,
                  fmt::format("SELECT {} FROM {} WHERE group_name = ?1 AND group_key = ?2",
                              sql::LoadColumnsSql(), table_.Sql()),
                  {key.group_name, key.group_id});
  std::vector<sql::LoadRow> rows;
  while (query.Next()) {
    int column = 0;
    for (std::string& text : rows.emplace_back()) {
      text = query.Text(column++);
    }
  }
  return sql::FromLoadRows(key, rows);
}

void LoadStore::Write(const CheckpointKey& key, std::span<const TablePair> ended,
                      std::span<const TableLoad> loads) const {
  if (!table_.Provide(sql::LoadTableBodySql("TEXT", "INTEGER", "TEXT"))) {
    throw sql::NotALoadTable(table_.Name());
  }
  for (const TablePair& pair : ended) {
    std::vector<SqlValue> names;
    const sql::LoadRow row = sql::ToLoadRow(key, {pair});
    const std::string test = sql::IsLoadSql(row, [&](const std::string& name) {
      names.emplace_back(name);
      return std::string("?");
    });
    Statement(database_, fmt::format("DELETE FROM {} WHERE {}", table_.Sql(), test)).Run(names);
  }
  const std::vector<std::string_view> placeholders(sql::kLoadColumns.size(), "?");
  Statement replace(database_, fmt::format("REPLACE INTO {} ({}) VALUES ({})", table_.Sql(),
                                           sql::LoadColumnsSql(), fmt::join(placeholders, ", ")));
  for (const TableLoad& load : loads) {
    const sql::LoadRow row = sql::ToLoadRow(key, load);
    replace.Run(std::vector<SqlValue>(row.begin(), row.end()));
  }
}

void LoadStore::Delete(const CheckpointKey& key) const {
  if (table_.Exists()) {
    database_.Execute(
        fmt::format("DELETE FROM {} WHERE group_name = ?1 AND group_key = ?2", table_.Sql()),
        {key.group_name, key.group_id});
  }
}

}  // namespace trailgate::sqlite
