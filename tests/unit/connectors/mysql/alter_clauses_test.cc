#include "connectors/mysql/ddl/alter_clauses.h"

#include <gmock/gmock.h>

#include "connectors/mysql/ddl/journal.h"
#include "connectors/sql/refusals.h"
#include "support/schema_changes.h"

namespace trailgate::mysql {
namespace {

// Of a PostgreSQL source, whose types go by what they hold.
class AlterClausesTest : public testing::Test {
 protected:
  using Texts = std::vector<std::string>;

  void Has(const std::string& name, const std::string& type, const std::string& rest) {
    table.columns.push_back({.name = name,
                             .type = sql::ReadMysqlType(type),
                             .nullable = rest.find("NOT NULL") == std::string::npos,
                             .sql = type + rest});
  }

  AlterClauses Clauses(const std::vector<SchemaChange>& changes) {
    SilentLog log;
    const Ddl ddl{.table = {table.name}, .dialect = Dialect::kPostgres};
    sql::Alteration change =
        sql::PlanAlteration({.ddl = ddl, .log = log}, changes, table, Dialect::kMysql);
    change.has_rows = true;
    ChooseColumnTypes(table, change, true);
    return ClausesFor(change, table.name, true);
  }

  sql::PresentTable table{.name = {"shop", "t"}};
};

TEST_F(AlterClausesTest, ChangesOnePartOfAColumnAndKeepsTheRest) {
  using namespace schema_changes;
  Has("s", "varchar(5)",
      " COLLATE latin1_bin DEFAULT 'not null' /*!80023 INVISIBLE */ COMMENT 'c'");
  Has("n", "int(11)", " DEFAULT NULL");
  EXPECT_EQ(Clauses({{kRenameColumn, "s", "x"}, Altered(kRetypeColumn, Typed("x", "text"))}).now,
            Texts{"CHANGE COLUMN `s` `x` longtext COLLATE latin1_bin DEFAULT ('not null') "
                  "/*!80023 INVISIBLE */  COMMENT 'c'"});
  EXPECT_EQ(Clauses({Altered(kSetNullable, Typed("n", "int", false))}).now,
            Texts{"CHANGE COLUMN `n` `n` int(11) NOT NULL"});
  EXPECT_EQ(Clauses({Altered(kSetDefault, Typed("s", "varchar(5)", true, "not null")),
                     Altered(kSetDefault, Typed("n", "int"))})
                .now,
            Texts{});
}

TEST_F(AlterClausesTest, AddsAColumnWithTheOldRowsValueAndThenItsDefault) {
  using namespace schema_changes;
  const AlterClauses clauses = Clauses({Added(Typed("s", "varchar(9)", false, "a\\"), "it's")});
  EXPECT_EQ(clauses.now,
            Texts{"ADD COLUMN `s` varchar(9) COLLATE utf8mb4_nopad_bin NOT NULL DEFAULT 'it''s'"});
  EXPECT_EQ(
      clauses.later,
      Texts{R"(MODIFY COLUMN `s` varchar(9) COLLATE utf8mb4_nopad_bin NOT NULL DEFAULT 'a\\')"});
  EXPECT_THROW(Clauses({Added(Typed("d", "date"), "infinity")}), sql::ChangeRefused);
}

TEST_F(AlterClausesTest, FitsTextsToTheirKeys) {
  using namespace schema_changes;
  Has("long", "longtext", "");
  Has("short", "varchar(10)", "");
  table.parts = {{.name = "by_short", .columns = {"short"}}};
  EXPECT_EQ(Clauses({Keyed(kAddIndex, "u", {"long"}, true)}).now,
            (Texts{"CHANGE COLUMN `long` `long` varchar(768)", "ADD UNIQUE KEY `u` (`long`)"}));
  EXPECT_EQ(Clauses({Altered(kRetypeColumn, Typed("short", "text"))}).now,
            (Texts{"CHANGE COLUMN `short` `short` longtext", "DROP INDEX `by_short`",
                   "ADD KEY `by_short` (`short`(760))"}));
}

TEST(DdlJournalTest, CoversWhatTheCheckpointHadNotPassedUpToItsPlace) {
  DdlJournal::Entry entry{.place = {30, 2, 1}, .since = 10};
  EXPECT_TRUE(entry.Covers({20, 7, 0}));
  EXPECT_TRUE(entry.Covers({30, 2, 0}));
  EXPECT_FALSE(entry.Covers({30, 2, 1}));
  EXPECT_FALSE(entry.Covers({5, 0, 0}));
  entry.state = DdlJournal::Entry::State::kRefused;
  EXPECT_FALSE(entry.Covers({30, 2, 1}));
  entry.state = DdlJournal::Entry::State::kFinished;
  EXPECT_TRUE(entry.Covers({30, 2, 1}));
  EXPECT_FALSE(entry.Covers({30, 3, 0}));
}

}  // namespace
}  // namespace trailgate::mysql
