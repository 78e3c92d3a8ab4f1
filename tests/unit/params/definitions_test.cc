#include "params/definitions.h"

#include <absl/strings/str_replace.h>

#include "base/file.h"
#include "support/fails_with.h"
#include "support/scratch_folder.h"

namespace trailgate {
namespace {

using testing::ElementsAre;
using Type = LogicalType;

constexpr std::int32_t kAny = ColumnType::kUnlimited;

constexpr const char* kForeignFile = R"(*+- Defgen version 7.0, Encoding UTF-8
*  1 Name, with a stray " in a comment
Database type: ORACLE
TimeZone: GMT
*
Definition for table pdb.shop."Odd. ""Name"""
Record length: 92
Syskey: 0
Columns: 5
id     132 11  0 0 0 1 0  4  4  4 0 0 0 0 1 0 1 0   3 -1 0 0 0
"a b"   64 80  7 0 0 1 0 80 80  0 0 0 0 0 1 0 0 4 253  0 0 0 0
price  134 12 90 2 0 1 0  8  8  8 0 0 0 0 1 0 0 3
total   64 50 99 0 0 1 0 50 50 50 0 0 0 0 1 0 0 2
made   192 19 99 0 0 1 0 19 19 19 0 5 0 0 1 0 0 0
End of definition
)";

class DefinitionsTest : public testing::Test {
 protected:
  static Definitions Read(const std::string& text) {
    ReplaceFileDurably("a.def", text);
    return ReadDefinitions("a.def");
  }

  static std::string Edited(const std::string& text, const char* from, const char* to) {
    return absl::StrReplaceAll(text, {{from, to}});
  }

  static std::string Format(const ListedTable& table, const std::vector<Column>& columns) {
    const auto schema = std::make_shared<TableSchema>();
    schema->table = table;
    schema->columns = columns;
    return FormatDefinitions(Definitions{schema});
  }

  ScratchFolder folder;
};

TEST_F(DefinitionsTest, ReadsGoldenGatesOldAndNewLayouts) {
  const Definitions tables = Read(kForeignFile);
  ASSERT_EQ(tables.size(), 1);
  EXPECT_EQ(tables[0]->table.name, (TableName{"shop", "Odd. \"Name\""}));
  EXPECT_THAT(tables[0]->columns,
              ElementsAre(Column{"id", {Type::kInteger, "integer"}, true, true},
                          Column{"a b", {Type::kText, "varchar", 80}, false, true},
                          Column{"price", {Type::kDecimal, "number", 12, 2}, false, true},
                          Column{"total", {Type::kDecimal, "number"}, false, true},
                          Column{"made", {Type::kTimestamp, "timestamp"}, false, true}));
}

TEST_F(DefinitionsTest, LineEndsSpacingAndAByteOrderMarkChangeNothing) {
  const std::string expected = FormatDefinitions(Read(kForeignFile));
  for (const std::string& variant :
       {"\xEF\xBB\xBF" + Edited(kForeignFile, "\n", "\r\n"), Edited(kForeignFile, "\n", "\r"),
        Edited(kForeignFile, "\n", " \n\n\t"), Edited(kForeignFile, "End of", "END  OF")}) {
    EXPECT_EQ(FormatDefinitions(Read(variant)), expected);
  }
}

TEST_F(DefinitionsTest, KeepsEveryTypeAndName) {
  const ListedTable table{{"My schema", "a.b"}, true, true};
  std::vector<Column> columns = {
      {"* Trailgate", {Type::kDecimal, "numeric(5,-2)", 5, -2}, true, true},
      {"End", {Type::kText, "character(3)", 3, kAny, true}, false, false, true},
      {"x\"y: z", {Type::kOther, R"("My"."type"[])"}}};
  for (int type = 0; type <= static_cast<int>(kLastLogicalType); ++type) {
    columns.push_back({"c" + std::to_string(type), {static_cast<Type>(type), "", 10, 2}});
  }
  const Definitions tables = Read(Format(table, columns));
  ASSERT_EQ(tables.size(), 1);
  EXPECT_EQ(tables[0]->table, table);
  EXPECT_EQ(tables[0]->columns, columns);
}

TEST_F(DefinitionsTest, AnEditedColumnLineWinsOverItsComment) {
  const std::string text = Format({{"s", "t"}}, {{"a", {Type::kFloat32, "real"}}});
  EXPECT_EQ(Read(Edited(text, " 141 ", " 64 ")).at(0)->columns.at(0).type.logical, Type::kText);
}

TEST_F(DefinitionsTest, TheLastDefinitionOfATableWins) {
  const Definitions tables =
      Read(Format({{"s", "t"}}, {{"old"}}) + kForeignFile + Format({{"s", "t"}}, {{"new"}}));
  ASSERT_EQ(tables.size(), 2);
  EXPECT_EQ(tables[0]->columns.at(0).name, "new");
}

TEST_F(DefinitionsTest, PlacesEachMistake) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {Edited(kForeignFile, "132 11", "132 x1"), "a.def:10:12: error: expected a number"},
      {Edited(kForeignFile, " 0 0 2\n", "\n"), "a.def:13:1: error: a column needs at least 19"},
      {Edited(kForeignFile, "Columns: 5", "Columns: 6"), "a.def:15:1"},
      {Edited(kForeignFile, "End of definition", ""), "a.def:6:1"},
      {"EXTRACT e\n", "a.def:1:1"},
      {"* nothing\n", "defines no table"},
      {std::string(100'000, '*'), "longer than"}};
  for (const auto& mistake : cases) {
    EXPECT_THAT([&] { return Read(mistake.first); },
                FailsWith(ErrorCode::kInvalidInput, mistake.second));
  }
}

TEST_F(DefinitionsTest, RefusesToWriteANameWithALineBreak) {
  EXPECT_THAT(
      [] {
        return Format({{"s", "a\nb"}}, {});
      },
      FailsWith(ErrorCode::kNotSupported, "line break"));
}

}  // namespace
}  // namespace trailgate
