#include "mapping/ddl_rules.h"

#include <gmock/gmock.h>

#include "mapping/change_tracker.h"
#include "mapping/ddl_events.h"
#include "mapping/ddl_samples.h"
#include "support/fails_with.h"

namespace trailgate {
namespace {

using testing::ElementsAre;

Ddl AlterOrders(const std::string& statement = "ALTER TABLE orders ADD c int",
                Ddl::Quoting quoting = Ddl::Quoting::kStandard) {
  return {.operation = "ALTER",
          .object_type = "TABLE",
          .statement = statement,
          .quoting = quoting,
          .table = {{"s", "orders"}}};
}

bool Passes(const std::string& clauses, const Ddl& ddl = AlterOrders(), bool is_mapped = true) {
  return TakesDdl(ReplicatWith("DDL " + clauses), {ddl, is_mapped, ddl.table, ddl.new_name});
}

TEST(DdlRulesTest, WithoutTheParameterOnlyAReplicatTakesMappedChanges) {
  const Ddl ddl = AlterOrders();
  EXPECT_FALSE(TakesDdl(ExtractWith("DDLOPTIONS REPORT\nTABLE s.*;"), {ddl, true, ddl.table}));
  EXPECT_TRUE(TakesDdl(ReplicatWith(""), {ddl, true, ddl.table}));
  EXPECT_FALSE(TakesDdl(ReplicatWith(""), {ddl, false, ddl.table}));
}

TEST(DdlRulesTest, TakesAnUnmappedTableOnlyByThatWord) {
  for (const char* const clauses : {"", "INCLUDE ALL", "INCLUDE MAPPED", "INCLUDE OBJNAME s.*",
                                    "INCLUDE UNMAPPED INCLUDE MAPPED EXCLUDE OPTYPE ALTER"}) {
    EXPECT_FALSE(Passes(clauses, AlterOrders(), false)) << clauses;
  }
  EXPECT_TRUE(Passes("INCLUDE UNMAPPED", AlterOrders(), false));
  EXPECT_FALSE(Passes("INCLUDE UNMAPPED"));
}

TEST(DdlRulesTest, NeedsAllConditionsOfAnIncludeAndNoExcludeInAnyOrder) {
  EXPECT_TRUE(Passes("INCLUDE OPTYPE DROP INCLUDE OPTYPE alter OBJTYPE table OBJNAME ORD*"));
  EXPECT_FALSE(Passes("INCLUDE OPTYPE ALTER OBJTYPE 'INDEX'"));
  EXPECT_FALSE(Passes("EXCLUDE OBJNAME s.orders INCLUDE ALL"));
  EXPECT_TRUE(Passes("INCLUDE ALL EXCLUDE OBJNAME s.orders OPTYPE DROP EXCLUDE OBJNAME t.orders"));
}

TEST(DdlRulesTest, KnowsARenameByEitherName) {
  Ddl rename = AlterOrders();
  rename.new_name = ListedTable{{"s", "sales"}};
  EXPECT_TRUE(Passes("INCLUDE OBJNAME s.sales", rename));
  EXPECT_TRUE(Passes("INCLUDE OBJNAME s.orders", rename));
}

TEST(DdlRulesTest, WordsAreWholeAndNeverInALiteral) {
  const auto has = [](const std::string& words, const std::string& statement) {
    return Passes("INCLUDE INSTRWORDS '" + words + "'", AlterOrders(statement));
  };
  EXPECT_TRUE(has("constraint ADD", "alter table t add\tCONSTRAINT\nc check(a)"));
  EXPECT_TRUE(has(R"("not null" "Big")", "alter table \"big\" add c int NOT /**/\n NULL"));
  EXPECT_FALSE(has("add drop", "alter table t add c int"));
  EXPECT_FALSE(has(R"("null not")", "alter table t add c int not null"));
  EXPECT_FALSE(has("constraint", "alter table t add constraint_kind text default 'a constraint'"));
  EXPECT_TRUE(Passes("INCLUDE INSTR 'A  constr'", AlterOrders("default 'a constraint'")));
}

TEST(DdlRulesTest, TellsCommentsFromQuotedTextInEitherQuoting) {
  using enum Ddl::Quoting;
  struct Case {
    Ddl::Quoting quoting;
    std::string statement;
    bool is_comment;
  };
  for (const Case& one : std::vector<Case>{{kStandard, "a --mark", true},
                                           {kStandard, "a -- b\nmark", false},
                                           {kStandard, "/* /* */ mark */", true},
                                           {kStandard, "/* mark", true},
                                           {kStandard, "'--' mark", false},
                                           {kStandard, "'it''s /*' mark", false},
                                           {kStandard, R"('\' -- mark)", true},
                                           {kStandard, R"(E'\' -- mark')", false},
                                           {kStandard, "$x$ $$ -- $x$ mark", false},
                                           {kStandard, "$$'$$ -- mark", true},
                                           {kStandard, "a$b$ -- mark", true},
                                           {kStandard, R"("it's" -- mark)", true},
                                           {kStandard, "a #> mark", false},
                                           {kBackticks, "a #mark", true},
                                           {kBackticks, "1--mark", false},
                                           {kBackticks, "/* /* */ mark", false},
                                           {kBackticks, "/*!50100 mark */", false},
                                           {kBackticks, R"('\' -- mark')", false},
                                           {kBackticks, R"("#" mark)", false},
                                           {kBackticks, R"(`it's\` -- mark)", true}}) {
    const Ddl ddl = AlterOrders(one.statement, one.quoting);
    EXPECT_EQ(Passes("INCLUDE INSTR 'MARK'", ddl), !one.is_comment) << one.statement;
    EXPECT_EQ(Passes("INCLUDE INSTRCOMMENTS 'MARK'", ddl), one.is_comment) << one.statement;
    EXPECT_EQ(Passes("INCLUDE INSTRCOMMENTSWORDS 'mark'", ddl), one.is_comment) << one.statement;
  }
}

TEST(DdlRulesTest, SubstitutesInFileOrderWhereTheFilterMatches) {
  const Ddl ddl = AlterOrders();
  std::string sql = "ADD a TEXT, ADD b text NULL";
  SubstituteDdl(ReplicatWith("DDLSUBST 'text' WITH 'longtext'\nDDLSUBST 'long' WITH 'tiny'\n"
                             "DDLSUBST ' null' WITH ''\n"
                             "DDLSUBST 'ADD' WITH 'x'\n EXCLUDE OBJNAME s.orders"),
                {ddl, true, ddl.table}, sql);
  EXPECT_EQ(sql, "ADD a tinytext, ADD b tinytext");
}

TEST(DdlRulesTest, ARuleForTheErrorGoesBeforeTheDefault) {
  using enum DdlResponse::Action;
  const GroupSettings settings = ReplicatWith(
      "DDLERROR DEFAULT DISCARD RETRYOP MAXRETRIES 7\nRETRYDELAY 9\n"
      "DDLERROR 1430 IGNORE\nDDLERROR 942 IGNORE INCLUDE OPTYPE DROP");
  const Ddl ddl = AlterOrders();
  const auto response = [&](const GroupSettings& file, const std::string& state) {
    return RespondToDdl(file, {ddl, true, ddl.table}, {.sql_state = state});
  };
  EXPECT_EQ(response(settings, "42701").action, kIgnore);
  EXPECT_EQ(response(settings, "42701").retries, 0);
  EXPECT_EQ(response(settings, "42P01").action, kDiscard);
  EXPECT_EQ(response(settings, "").retries, 7);
  EXPECT_EQ(response(settings, "").retry_delay.count(), 9);
  EXPECT_EQ(response(ReplicatWith("DDLERROR 942 IGNORE"), "42701").action, kAbend);
}

TEST(DdlRulesTest, AnExcludedChangeFiresOnlyItsExcludesActions) {
  const GroupSettings settings =
      ReplicatWith("DDL INCLUDE ALL EVENTACTIONS (STOP) EXCLUDE INSTR 'x' EVENTACTIONS (LOG)");
  const std::vector<const EventActions*> all = ActionsForDdl(settings);
  const Ddl taken = AlterOrders("a");
  const Ddl excluded = AlterOrders("x");
  EXPECT_THAT(ActionsForDdl(settings, {taken, true, taken.table}), ElementsAre(all.at(0)));
  EXPECT_THAT(ActionsForDdl(settings, {excluded, true, taken.table}), ElementsAre(all.at(1)));
  EXPECT_THAT(ActionsForDdl(settings, {excluded, false, taken.table}), ElementsAre());
}

TEST(DdlRulesTest, GivesShellActionsTheFactsOfTheChange) {
  const GroupSettings settings = ReplicatWith(
      "DDL INCLUDE ALL EVENTACTIONS (SHELL ('x', VAR $a = @DDL(OPTYPE), VAR $b = @DDL(objtype),\n"
      "VAR $c = @STRCAT(@DDL(OBJOWNER), '.', @DDL(OBJNAME)), VAR $d = @STRLEN(@DDL(TEXT)),\n"
      "VAR $e = @GETENV('STATS', 'DDL'), VAR $f = @GETENV('STATS', 'DML'),\n"
      "VAR $g = @GETENV('GGHEADER', 'TRANSACTIONINDICATOR')))");
  const Ddl ddl = AlterOrders("é" + std::string(300, 'x'));
  ChangeTracker tracker(settings, {});
  RecordBatch batch;
  batch.records = {BeginRecord(), DdlRecord{&ddl}, CommitRecord()};
  tracker.Note(batch, 0);
  tracker.Note(batch, 1);

  const Event event = FireForDdl(*ActionsForDdl(settings).at(0), settings, tracker.Process(),
                                 ContextOfDdl(ddl, tracker.Place()));

  EXPECT_THAT(event.values, ElementsAre("ALTER", "TABLE", "s.orders", "200", "1", "0", "WHOLE"));
}

TEST(DdlRulesTest, RefusesAtTheStartAnActionThatReadsAColumn) {
  const GroupSettings settings =
      ReplicatWith("DDL INCLUDE ALL EVENTACTIONS (SHELL ('x', VAR $a = total))");
  EXPECT_THAT([&] { const ChangeTracker tracker(settings, {}); },
              FailsWith(ErrorCode::kNotFound, "r.prm:4:"));
}

}  // namespace
}  // namespace trailgate
