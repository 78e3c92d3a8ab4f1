#include "connectors/sqlite/tables.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.h"
#include "connectors/sqlite/capture/change_log.h"
#include "connectors/sqlite/result_value.h"

namespace trailgate::sqlite {
namespace {

void ReadColumns(const Database& database, SqliteTable& table) {
  Statement query(database,
                  R"(SELECT name, type, "notnull", pk, hidden FROM pragma_table_xinfo(?1))",
                  {table.name.name});
  std::map<std::int64_t, std::size_t> key_by_rank;
  while (query.Next()) {
    TargetColumn column{.name = query.Text(0), .type = {.native = query.Text(1)}};
    const Affinity affinity = AffinityOf(column.type.native, table.is_strict);
    const std::int64_t key_rank = query.Integer(3);
    if (key_rank > 0) {
      key_by_rank[key_rank] = table.columns.size();
    }
    // SQLite lets NULL into most primary keys; RowStatement does not.
    column.nullable = query.Integer(2) == 0 && key_rank == 0;
    column.declared = DeclaredType(column.type.native);
    column.generated = query.Integer(4) != 0;
    column.compares_exactly =
        affinity != Affinity::kNumeric && affinity != Affinity::kReal &&
        EqualsIgnoreCase(ReadColumnMetadata(database, table.name.name, column.name).collation,
                         "BINARY");
    table.columns.push_back(std::move(column));
    table.affinities.push_back(affinity);
  }
  for (const auto& [rank, column] : key_by_rank) {
    table.primary_key.push_back(column);
  }
}

// Empty if the index is on an expression.
std::vector<std::size_t> ReadIndexKey(const Database& database, const std::string& index,
                                      SqliteTable& table) {
  Statement query(database, "SELECT cid, coll FROM pragma_index_xinfo(?1) WHERE key", {index});
  std::vector<std::size_t> key;
  while (query.Next()) {
    if (query.Integer(0) < 0) {
      return {};
    }
    key.push_back(static_cast<std::size_t>(query.Integer(0)));
    if (!EqualsIgnoreCase(query.Text(1), "BINARY")) {
      table.columns.at(key.back()).compares_exactly = false;
    }
  }
  return key;
}

void ReadUniqueKeys(const Database& database, SqliteTable& table) {
  if (!table.primary_key.empty()) {
    table.unique_keys.push_back(table.primary_key);
  }
  Statement query(database,
                  R"(SELECT name, partial FROM pragma_index_list(?1) WHERE "unique" ORDER BY name)",
                  {table.name.name});
  while (query.Next()) {
    std::vector<std::size_t> key = ReadIndexKey(database, query.Text(0), table);
    const bool computed = key.empty() || std::ranges::any_of(key, [&](std::size_t column) {
                            return table.columns[column].generated;
                          });
    if (computed || query.Integer(1) != 0) {
      table.has_other_unique_rules = true;
    } else if (std::ranges::count(table.unique_keys, key) == 0) {
      table.unique_keys.push_back(std::move(key));
    }
  }
}

void ReadLeadingColumns(const Database& database, SqliteTable& table) {
  // An INTEGER PRIMARY KEY is not listed among the indexes.
  if (!table.primary_key.empty()) {
    table.leading_columns.insert(table.primary_key.front());
  }
  Statement query(database,
                  "SELECT x.cid FROM pragma_index_list(?1) i, pragma_index_info(i.name) x "
                  "WHERE NOT i.partial AND x.seqno = 0 AND x.cid >= 0",
                  {table.name.name});
  while (query.Next()) {
    table.leading_columns.insert(static_cast<std::size_t>(query.Integer(0)));
  }
}

std::string UnhiddenRowidName(const SqliteTable& table) {
  for (const std::string_view name : kRowidAliases) {
    if (std::ranges::none_of(table.columns, [&](const TargetColumn& column) {
          return EqualsIgnoreCase(column.name, name);
        })) {
      return std::string(name);
    }
  }
  return {};
}

}  // namespace

ColumnMetadata ReadColumnMetadata(const Database& database, const std::string& table,
                                  const std::string& column) {
  const char* collation = nullptr;
  int has_autoincrement = 0;
  database.ThrowOnFailure(sqlite3_table_column_metadata(database.Handle(), "main", table.c_str(),
                                                        column.c_str(), nullptr, &collation,
                                                        nullptr, nullptr, &has_autoincrement));
  return {collation, has_autoincrement != 0};
}

std::vector<ListedTable> ListOrdinaryTables(const Database& database) {
  // The pragma answers from what this connection last saw, and a real query brings that up to date.
  Statement query(database,
                  "SELECT name FROM sqlite_schema WHERE type = 'table' AND name IN "
                  "(SELECT name FROM pragma_table_list WHERE type = 'table') "
                  "AND name NOT LIKE 'sqlite!_%' ESCAPE '!' ORDER BY name");
  std::vector<ListedTable> tables;
  while (query.Next()) {
    if (!IsCaptureTable(query.Text(0))) {
      tables.push_back({.name = {.name = query.Text(0)}, .in_default_schema = true});
    }
  }
  return tables;
}

std::shared_ptr<const SqliteTable> ReadTable(const Database& database, const std::string& name) {
  // While this stands on its row, the queries below all see one state of the file.
  Statement holding(database, "SELECT 1 FROM sqlite_schema");
  Statement query(database,
                  "SELECT name, wr, strict, EXISTS (SELECT 1 FROM pragma_index_list(?1) i, "
                  "pragma_index_xinfo(i.name) x WHERE i.partial OR x.cid = -2) "
                  "FROM pragma_table_list(?1) WHERE type = 'table' AND schema = 'main'",
                  {name});
  if (!holding.Next() || !query.Next()) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("SQLite database {} has no table {}", database.Path(),
                            ToString(TableName{.name = name})),
                "create the table, or correct the MAP statement");
  }
  auto table = std::make_shared<SqliteTable>();
  table->name.name = name;
  table->has_rowid = query.Integer(1) == 0;
  table->is_strict = query.Integer(2) != 0;
  table->schema_version = database.SchemaVersion();
  ReadColumns(database, *table);
  ReadUniqueKeys(database, *table);
  ReadLeadingColumns(database, *table);
  table->has_value_rules =
      table->is_strict || query.Integer(3) != 0 ||
      LowerCase(database.StoredSql(query.Text(0))).find("check") != std::string::npos ||
      std::ranges::any_of(table->columns, &TargetColumn::generated);
  if (table->has_rowid) {
    table->rowid_name = UnhiddenRowidName(*table);
  }
  return table;
}

std::optional<std::string> FindChangedColumn(const Database& database,
                                             const SqliteTable& described) {
  const std::shared_ptr<const SqliteTable> present = ReadTable(database, described.name.name);
  // A primary key may put a number in the place of NULL.
  const auto rules_of = [](const SqliteTable& table, std::size_t column) {
    return std::pair(table.affinities[column], std::ranges::count(table.primary_key, column));
  };
  for (std::size_t was = 0; was < described.columns.size(); ++was) {
    for (std::size_t is = 0; is < present->columns.size(); ++is) {
      if (EqualsIgnoreCase(described.columns[was].name, present->columns[is].name) &&
          rules_of(described, was) != rules_of(*present, is)) {
        return described.columns[was].name;
      }
    }
  }
  return std::nullopt;
}

std::uint64_t SampleRowBytes(const Database& database, const std::string& source) {
  Statement sample(database, fmt::format("SELECT * FROM {} LIMIT 32", source));
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
  for (; sample.Next(); ++rows) {
    for (int column = 0; column < sqlite3_column_count(sample.Handle()); ++column) {
      bytes += sqlite3_column_bytes(sample.Handle(), column) + 1;
    }
  }
  return bytes / std::max<std::uint64_t>(rows, 1);
}

}  // namespace trailgate::sqlite
