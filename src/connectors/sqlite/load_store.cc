#include "connectors/sqlite/load_store.h"

#include <fmt/format.h>

#include "connectors/sql/load_table.h"

namespace trailgate::sqlite {

LoadStore::LoadStore(const Database& database, const TableName& checkpoint_table)
    : database_(database), table_(sql::LoadTableOf(checkpoint_table)) {}

std::vector<TableLoad> LoadStore::Read(const CheckpointKey& key) const {
  if (!IsLoadTable(database_, table_.name)) {
    return {};
  }
  Statement query(database_,
                  fmt::format("SELECT {} FROM {} WHERE group_name = ?1 AND group_key = ?2",
                              sql::LoadColumnsSql(), QuotedName(table_.name)),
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
  database_.Execute(fmt::format("CREATE TABLE IF NOT EXISTS {} ({})", QuotedName(table_.name),
                                sql::LoadTableBodySql("TEXT", "INTEGER", "TEXT")));
  if (!IsLoadTable(database_, table_.name)) {
    throw sql::NotALoadTable(table_);
  }
  for (const TablePair& pair : ended) {
    std::vector<SqlValue> names;
    const sql::LoadRow row = sql::ToLoadRow(key, {pair});
    const std::string test = sql::IsLoadSql(row, [&](const std::string& name) {
      names.emplace_back(name);
      return std::string("?");
    });
    Statement(database_, fmt::format("DELETE FROM {} WHERE {}", QuotedName(table_.name), test))
        .Run(names);
  }
  const std::vector<std::string_view> placeholders(sql::kLoadColumns.size(), "?");
  Statement replace(database_,
                    fmt::format("REPLACE INTO {} ({}) VALUES ({})", QuotedName(table_.name),
                                sql::LoadColumnsSql(), fmt::join(placeholders, ", ")));
  for (const TableLoad& load : loads) {
    const sql::LoadRow row = sql::ToLoadRow(key, load);
    replace.Run(std::vector<SqlValue>(row.begin(), row.end()));
  }
}

void LoadStore::Delete(const CheckpointKey& key) const {
  if (IsLoadTable(database_, table_.name)) {
    database_.Execute(fmt::format("DELETE FROM {} WHERE group_name = ?1 AND group_key = ?2",
                                  QuotedName(table_.name)),
                      {key.group_name, key.group_id});
  }
}

void LoadStore::DropIfEmpty() const {
  const std::string name = QuotedName(table_.name);
  if (IsLoadTable(database_, table_.name) &&
      database_.CountRows(fmt::format("SELECT 1 FROM {} LIMIT 1", name)) == 0) {
    database_.Execute("DROP TABLE " + name);
  }
}

bool IsLoadTable(const Database& database, const std::string& name) {
  return database.CountRows(fmt::format("SELECT 1 FROM pragma_table_info(?1) WHERE name IN {}",
                                        sql::kLoadTableMarks),
                            {name}) == sql::kLoadTableMarkCount;
}

}  // namespace trailgate::sqlite
