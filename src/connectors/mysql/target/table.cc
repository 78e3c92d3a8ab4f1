#include "connectors/mysql/target/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "connectors/mysql/catalog.h"
#include "connectors/mysql/grants.h"
#include "connectors/mysql/target/triggers.h"
#include "connectors/mysql/types.h"

namespace trailgate::mysql {
namespace {

constexpr int kFirstWithRowAliases = 80019;

ColumnFacts::Kind KindOfColumn(const std::string& type) {
  using enum ColumnFacts::Kind;
  static const std::map<std::string, ColumnFacts::Kind> kinds = {
      {"char", kChar}, {"enum", kEnum}, {"set", kSet}, {"year", kYear}};
  const auto found = kinds.find(type);
  if (found != kinds.end()) {
    return found->second;
  }
  return type.ends_with("text") ? kLongText : kPlain;
}

bool ComparesExactly(const ColumnType& type, const std::string& collation) {
  switch (type.logical) {
    case LogicalType::kText:
      return BaseTypeName(type.native) != "char" &&
             (collation.ends_with("_nopad_bin") || collation.ends_with("_0900_bin"));
    case LogicalType::kOther:
    case LogicalType::kFloat32:
    case LogicalType::kFloat64:
    case LogicalType::kJson:
      return false;
    default:
      return true;
  }
}

// A collation for one language may make I equal to J or to Y.
bool IsAsciiPlain(const CatalogColumn& column) {
  constexpr auto kPlain = std::to_array<std::string_view>(
      {"_bin", "_nopad_bin", "_general_ci", "_general_nopad_ci", "_unicode_ci", "_unicode_520_ci",
       "_0900_ai_ci", "_0900_as_ci", "_0900_as_cs", "_0900_bin", "_uca1400_ai_ci"});
  const std::string& name = column.collation;
  const bool is_plain_set =
      name.starts_with("utf8") || name.starts_with("ascii") || name.starts_with("latin1");
  return column.type.logical == LogicalType::kText && is_plain_set &&
         (name == "latin1_swedish_ci" ||
          std::ranges::count(kPlain, name.substr(name.find('_'))) != 0);
}

void AddTargetColumn(const CatalogColumn& column, MySqlTable& table) {
  ColumnFacts facts{.quoted_name = Identifier(column.name),
                    .kind = KindOfColumn(BaseTypeName(column.type.native)),
                    .most_bytes = column.most_bytes,
                    .is_utf8 = column.collation.starts_with("utf8"),
                    .follows_clock = column.follows_clock};
  // The catalog has a ? for each character beyond the first 65,536.
  if ((facts.kind == ColumnFacts::Kind::kEnum || facts.kind == ColumnFacts::Kind::kSet) &&
      column.type.native.find('?') == std::string::npos) {
    facts.labels = LabelsOf(column.type.native);
  }
  facts.has_blank = facts.kind == ColumnFacts::Kind::kEnum &&
                    std::ranges::count(LabelsOf(column.type.native), "") == 0;
  table.facts.push_back(std::move(facts));
  table.columns.push_back({.name = column.name,
                           .type = column.type,
                           .nullable = column.nullable,
                           .generated = column.generated,
                           .compares_exactly = ComparesExactly(column.type, column.collation),
                           .collation = column.collation,
                           .ascii_is_plain = IsAsciiPlain(column)});
}

void AddUniqueKey(const CatalogIndex& index, MySqlTable& table) {
  const auto is_generated = [&](std::size_t column) { return table.columns[column].generated; };
  if (!index.is_on_whole_columns || std::ranges::any_of(index.columns, is_generated)) {
    table.has_other_unique_rules = true;
    return;
  }
  table.unique_keys.push_back(index.columns);
  table.index_names.push_back(Identifier(index.name));
  for (const std::size_t column : index.columns) {
    table.facts[column].in_unique_key = true;
  }
}

void DescribeStorage(Connection& connection, MySqlTable& table) {
  const Result result = connection.Execute(fmt::format(
      R"(SELECT ENGINE, TABLE_TYPE,
           (SELECT TRANSACTIONS FROM information_schema.ENGINES e WHERE e.ENGINE = t.ENGINE) AS safe
         FROM information_schema.TABLES t WHERE {})",
      IsTableSql(table.name)));
  if (result.Empty()) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("the target has no table {}", ToString(table.name)), "create it");
  }
  const ResultRow row = result.First();
  if (row.Text("safe") != "YES") {
    throw Error(ErrorCode::kNotSupported,
                fmt::format("table {} is stored by {}, which has no transactions, so a crash could "
                            "apply a change twice",
                            ToString(table.name), row.Text("ENGINE")),
                fmt::format("ALTER TABLE {} ENGINE = InnoDB", table.quoted_name));
  }
  table.is_versioned = row.Text("TABLE_TYPE") == "SYSTEM VERSIONED";
}

}  // namespace

std::shared_ptr<const MySqlTable> DescribeTargetTable(Connection& connection,
                                                      const TableName& name) {
  auto table = std::make_shared<MySqlTable>();
  table->name = name;
  table->quoted_name = Identifier(name);
  table->has_row_aliases = !connection.IsMariaDb() && connection.Version() >= kFirstWithRowAliases;
  table->is_mariadb = connection.IsMariaDb();
  DescribeStorage(connection, *table);
  // Before the columns are read, so that an ALTER TABLE in between is noticed.
  table->watch = ColumnWatch(connection, name);
  const std::vector<CatalogColumn> columns = ReadColumns(connection, name);
  for (const CatalogColumn& column : columns) {
    AddTargetColumn(column, *table);
  }
  for (const CatalogIndex& index : ReadIndexes(connection, name, columns)) {
    if (!index.columns.empty()) {
      table->leading_columns.insert(index.columns.front());
    }
    if (index.unique) {
      AddUniqueKey(index, *table);
    }
  }
  DescribeTriggers(connection, *table);
  // Ranges, character sets and the years of a TIMESTAMP are narrower than their logical types.
  table->has_value_rules = true;
  return table;
}

std::string WriterGrant(Connection& connection, const TableName& table) {
  return GrantSql(connection, "SELECT, INSERT, UPDATE, DELETE, TRIGGER", Identifier(table));
}

}  // namespace trailgate::mysql
