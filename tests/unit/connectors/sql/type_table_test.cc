#include "connectors/sql/type_table.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/file.h"

namespace trailgate::sql {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TableDefinition TableOf(Dialect dialect, const std::vector<ColumnType>& types) {
  TableDefinition table;
  table.dialect = dialect;
  for (const ColumnType& type : types) {
    table.columns.push_back({.type = type});
  }
  return table;
}

std::string FromMysql(std::string_view native, Dialect to) {
  return ColumnTypesSql(TableOf(Dialect::kMysql, {ReadMysqlType(native)}), to).front();
}

TEST(TypeTableTest, IsWhatTheManualPrints) {
  const std::string manual = ReadWholeFile(TRAILGATE_DOCS "/types.md", 1 << 20);
  for (const TypeRow& row : TypeTable()) {
    const std::string line = fmt::format("| {} | {} | {} | {} | {} |", row.from_postgres,
                                         row.from_mysql, row.postgres, row.mysql, row.sqlite);
    if (row.logical != LogicalType::kAny) {
      EXPECT_THAT(manual,
                  HasSubstr(absl::StrReplaceAll(line, {{"{0}", "n"}, {"{1}", "s"}, {"  ", " "}})));
    }
  }
}

TEST(TypeTableTest, WidensWhatTheNearestTypeCouldNotHold) {
  EXPECT_EQ(FromMysql("int(10) unsigned zerofill", Dialect::kPostgres), "bigint");
  EXPECT_EQ(FromMysql("bigint(20) unsigned", Dialect::kPostgres), "numeric(20,0)");
  EXPECT_EQ(FromMysql("bigint unsigned", Dialect::kSqlite), "TEXT");
  EXPECT_EQ(FromMysql("tinyint(1)", Dialect::kPostgres), "smallint");
  EXPECT_EQ(FromMysql("time(3)", Dialect::kPostgres), "interval(3)");
  EXPECT_EQ(FromMysql("enum('a) unsigned','(5')", Dialect::kPostgres), "text");
}

TEST(TypeTableTest, KeepsDecimalsThatMysqlWouldRoundAsText) {
  const auto decimal = [](std::int32_t length, std::int32_t scale) {
    return ColumnType{LogicalType::kDecimal, "numeric", length, scale};
  };
  const TableDefinition table = TableOf(
      Dialect::kPostgres,
      {decimal(10, 2), decimal(3, -2), decimal(2, 5), decimal(66, 0), {LogicalType::kDecimal}});
  EXPECT_THAT(ColumnTypesSql(table, Dialect::kMysql),
              ElementsAre("decimal(10,2)", "decimal(5,0)", "decimal(5,5)", "longtext", "longtext"));
}

TEST(TypeTableTest, SharesAMysqlKeyAmongItsColumns) {
  const ColumnType text{LogicalType::kText, "text"};
  TableDefinition table = TableOf(
      Dialect::kPostgres, {text, {LogicalType::kText, "", 8}, {LogicalType::kBinary}, text});
  table.primary_key = {0, 1, 2};
  EXPECT_THAT(ColumnTypesSql(table, Dialect::kMysql),
              ElementsAre("varchar(380)", "varchar(8)", "varbinary(1520)", "longtext"));
}

TEST(TypeTableTest, MovesTheWidestTextsOutOfAMysqlRow) {
  const TableDefinition table =
      TableOf(Dialect::kPostgres, {{LogicalType::kText, "", 9000}, {LogicalType::kText, "", 9001}});
  EXPECT_THAT(ColumnTypesSql(table, Dialect::kMysql), ElementsAre("varchar(9000)", "longtext"));
}

TEST(TypeTableTest, KeepsNativeTypesWithinAnEngineAndChoosesTheRest) {
  const TableDefinition table =
      TableOf(Dialect::kPostgres, {{LogicalType::kOther, "mood[]"}, {LogicalType::kTimestampTz}});
  EXPECT_THAT(ColumnTypesSql(table, Dialect::kPostgres), ElementsAre("mood[]", "timestamptz(6)"));
}

}  // namespace
}  // namespace trailgate::sql
