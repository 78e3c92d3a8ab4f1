#include "connectors/sqlite/sqlite_fixture.h"
#include "support/fails_with.h"

namespace trailgate::sqlite {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Kind = Refusal::Kind;
using SqliteWriteTest = SqliteFixture;

WriteShape InsertBoth() {
  return {.assign = {{0}, {1}}};
}

WriteShape UpdateSecondByFirst() {
  return {.operation = Operation::kUpdate, .match = {{0}}, .assign = {{1}}};
}

WriteShape DeleteWholeRow() {
  return {.operation = Operation::kDelete, .match = {{0}, {1}}, .match_whole_row = true};
}

TEST_F(SqliteWriteTest, InsertsUpdatesAndDeletesUnderAwkwardNames) {
  Sql(R"(CREATE TABLE t ("a""b" INTEGER PRIMARY KEY, "select" TEXT))");
  EXPECT_FALSE(Apply(InsertBoth(), {"1", "one"}));
  EXPECT_FALSE(Apply(InsertBoth(), {"2", "two"}));
  EXPECT_FALSE(Apply(UpdateSecondByFirst(), {"2", "');--"}));
  EXPECT_FALSE(Apply({.operation = Operation::kDelete, .match = {{0}}}, {"1"}));
  EXPECT_THAT(Sql("SELECT * FROM t"), ElementsAre("2|');--"));
}

TEST_F(SqliteWriteTest, CountsTheRowsThatAKeyMatches) {
  Sql("CREATE TABLE t (a TEXT, b TEXT); INSERT INTO t VALUES ('x', 1), ('x', 2), (NULL, 3)");
  const WriteShape set_nothing{.operation = Operation::kUpdate, .match = {{0}}};
  EXPECT_THAT(Apply(UpdateSecondByFirst(), {"y", "9"}), Refused(Kind::kRowMissing));
  EXPECT_THAT(Apply(UpdateSecondByFirst(), {"x", "9"}), Refused(Kind::kSeveralRows));
  EXPECT_THAT(Apply(set_nothing, {"y"}), Refused(Kind::kRowMissing));
  EXPECT_FALSE(Apply(set_nothing, {nullptr}));
  EXPECT_FALSE(Apply(UpdateSecondByFirst(), {nullptr, "9"}));
  EXPECT_THAT(Sql("SELECT b FROM t"), ElementsAre("1", "2", "9"));
}

TEST_F(SqliteWriteTest, IgnoresAMissingRowButNeverSeveral) {
  Sql("CREATE TABLE t (a TEXT, b TEXT); INSERT INTO t VALUES ('x', 1), ('x', 2)");
  WriteShape shape = UpdateSecondByFirst();
  shape.if_missing = IfMissing::kIgnore;
  EXPECT_FALSE(Apply(shape, {"y", "9"}));
  EXPECT_THAT(Apply(shape, {"x", "9"}), Refused(Kind::kSeveralRows));
  EXPECT_THAT(Sql("SELECT * FROM t"), ElementsAre("x|1", "x|2"));
}

TEST_F(SqliteWriteTest, AnUpdateInsertsTheRowThatItMisses) {
  Sql("CREATE TABLE t (a TEXT, b TEXT); INSERT INTO t VALUES ('x', 1)");
  WriteShape shape = UpdateSecondByFirst();
  shape.if_missing = IfMissing::kInsert;
  EXPECT_FALSE(Apply(shape, {"x", "2"}));
  EXPECT_FALSE(Apply(shape, {"y", "3"}));
  shape.assign = {{0}, {1}};
  EXPECT_FALSE(Apply(shape, {"old key", "new key", "4"}));
  shape.assign = {};
  EXPECT_FALSE(Apply(shape, {"x"}));
  EXPECT_FALSE(Apply(shape, {"z"}));
  EXPECT_THAT(Sql("SELECT * FROM t"), ElementsAre("x|2", "y|3", "new key|4", "z|NULL"));
}

TEST_F(SqliteWriteTest, EvaluatesComputedColumns) {
  Sql("CREATE TABLE t (a TEXT, b TEXT)");
  EXPECT_FALSE(Apply({.assign = {{0}}, .computed = {{1, "upper('q') -- loud"}}}, {"x"}));
  EXPECT_FALSE(Apply({.computed = {{1, "1 + 1"}}}, {}));
  EXPECT_FALSE(
      Apply({.operation = Operation::kUpdate, .match = {{0}}, .computed = {{1, "b || b"}}}, {"x"}));
  EXPECT_THAT(Sql("SELECT * FROM t"), ElementsAre("x|QQ", "NULL|2"));
}

TEST_F(SqliteWriteTest, APartlyAppliedTransactionIsStoredAndFences) {
  target->Commit(key, {}, {.changes_applied = 7});
  EXPECT_EQ(target->LoadCheckpoint(key).value_or(Checkpoint()).changes_applied, 7);
  EXPECT_THAT([&] { target->Commit(key, {}, {}); }, FailsWith(ErrorCode::kFenced, "REP1"));
}

TEST_F(SqliteWriteTest, WholeRowMatchIsExactAndTouchesOneRow) {
  Sql("CREATE TABLE t (rowid TEXT COLLATE NOCASE, b); CREATE INDEX i ON t (rowid);"
      "INSERT INTO t VALUES ('A', NULL), ('a', NULL), ('a', NULL)");
  EXPECT_FALSE(Apply(DeleteWholeRow(), {"a", nullptr}));
  EXPECT_THAT(Sql("SELECT * FROM t ORDER BY oid"), ElementsAre("A|NULL", "a|NULL"));
}

TEST_F(SqliteWriteTest, MatchesWholeRowsWithoutARowid) {
  Sql("CREATE TABLE t (a TEXT, b INT, PRIMARY KEY (b, a)) STRICT, WITHOUT ROWID;"
      "INSERT INTO t VALUES ('x', 1), ('x', 2)");
  EXPECT_FALSE(Apply(DeleteWholeRow(), {"x", "2"}));
  EXPECT_THAT(Apply(InsertBoth(), {"x", "two"}), Refused(Kind::kOther, "t.b"));
  EXPECT_THAT(Sql("SELECT * FROM t"), ElementsAre("x|1"));
}

TEST_F(SqliteWriteTest, MatchesWholeRowsOfTheWidestSourceTable) {
  std::string columns;
  WriteShape shape{.operation = Operation::kDelete, .match_whole_row = true};
  for (std::size_t i = 0; i < 1600; ++i) {
    columns += (i == 0 ? "c" : ", c") + std::to_string(i);
    shape.match.push_back({i});
  }
  Sql("CREATE TABLE t (" + columns + "); INSERT INTO t DEFAULT VALUES");
  EXPECT_EQ(Apply(shape, std::vector<const char*>(1600)).value_or(Refusal()).message, "");
  EXPECT_THAT(Sql("SELECT c0 FROM t"), IsEmpty());
}

TEST_F(SqliteWriteTest, ConflictClausesCannotHideADuplicate) {
  Sql("CREATE TABLE t (a TEXT UNIQUE ON CONFLICT IGNORE, b TEXT UNIQUE ON CONFLICT REPLACE);"
      "INSERT INTO t VALUES (1, 1), (2, 2)");
  EXPECT_THAT(Apply(InsertBoth(), {"1", "3"}), Refused(Kind::kDuplicate, "t.a"));
  EXPECT_THAT(Apply(UpdateSecondByFirst(), {"1", "2"}), Refused(Kind::kDuplicate, "t.b"));
  EXPECT_THAT(Sql("SELECT * FROM t"), ElementsAre("1|1", "2|2"));
}

TEST_F(SqliteWriteTest, LeavesTriggersAndForeignKeysOff) {
  Sql("CREATE TABLE audit (a PRIMARY KEY); CREATE TABLE t (a REFERENCES audit, b);"
      "CREATE TRIGGER copy AFTER INSERT ON t BEGIN INSERT INTO audit VALUES (0); END");
  EXPECT_FALSE(Apply(InsertBoth(), {"1", "2"}));
  EXPECT_THAT(Sql("SELECT * FROM audit"), IsEmpty());
}

TEST_F(SqliteWriteTest, RefusesNullInsteadOfNumberingIt) {
  Sql("CREATE TABLE t (id INTEGER PRIMARY KEY, b)");
  EXPECT_THAT(Apply(InsertBoth(), {nullptr, "x"}), Refused(Kind::kOther, "\"id\" cannot be NULL"));
}

TEST_F(SqliteWriteTest, ADroppedColumnIsNotReadAsAString) {
  Sql("CREATE TABLE t (a, b); INSERT INTO t VALUES (1, 2)");
  const WritePlan plan = Plan(UpdateSecondByFirst(), {"a", "3"});
  Sql("ALTER TABLE t DROP COLUMN a");
  EXPECT_THAT(Apply(plan), Refused(Kind::kOther, "no such column"));
}

TEST_F(SqliteWriteTest, TruncatesTablesButNotPartitions) {
  Sql("CREATE TABLE t (a, b); INSERT INTO t VALUES (1, 2)");
  const auto table = target->DescribeTable({.name = "t"});
  WritePlan plan = Plan(InsertBoth(), {"3", "4"});
  plan.steps.emplace_back(TruncateStep{{{table, "t_2024", "FOR VALUES IN (1)"}}});
  const Refusal refusal = Apply(plan).value_or(Refusal());
  EXPECT_EQ(refusal.step, 1);
  EXPECT_THAT(refusal.remedy, testing::HasSubstr("IGNORETRUNCATES"));
  EXPECT_THAT(Sql("SELECT * FROM t"), ElementsAre("1|2"));

  plan.steps.back() = TruncateStep{{{table}}};
  EXPECT_FALSE(Apply(plan));
  EXPECT_THAT(Sql("SELECT * FROM t"), IsEmpty());
}

TEST_F(SqliteWriteTest, ALockThatIsKeptMakesTheTargetUnavailable) {
  Sql("BEGIN IMMEDIATE");
  EXPECT_THAT([&] { Apply(WritePlan()); }, FailsWith(ErrorCode::kUnavailable, "shop.db"));
}

TEST_F(SqliteWriteTest, StoresValuesExactlyOrNamesTheColumn) {
  struct Case {
    std::string declared;
    LogicalType type;
    const char* text;
    // As SQLite's quote() prints it; empty for a refusal.
    std::string stored;
  };
  using enum LogicalType;
  const std::vector<Case> cases = {
      {"BOOLEAN", kBoolean, "t", "1"},
      {"", kBoolean, "f", "0"},
      {"TEXT", kBoolean, "t", "'t'"},
      {"", kInteger, "-9223372036854775808", "-9223372036854775808"},
      {"REAL", kInteger, "12", "12.0"},
      {"REAL", kInteger, "9007199254740993", ""},
      {"BIGINT", kInteger, "18446744073709551615", ""},
      {"TEXT", kBinary, "\\x00ff", "X'00FF'"},
      {"BLOB", kBinary, "\\x", "X''"},
      {"REAL", kFloat64, "1.5e-07", "1.5e-07"},
      {"REAL", kFloat64, "NaN", "'NaN'"},
      {"", kFloat32, "-Infinity", "-Inf"},
      {"VARCHAR(9)", kFloat64, "0.30000000000000004", "'0.30000000000000004'"},
      {"", kDecimal, "12.50", "'12.50'"},
      {"NUMERIC(10,2)", kDecimal, "12.50", "12.5"},
      {"NUMERIC", kDecimal, "9007199254740993.00", "9007199254740993"},
      {"NUMERIC", kDecimal, "0.00", "0"},
      {"NUMERIC", kDecimal, "NaN", "'NaN'"},
      {"NUMERIC", kDecimal, "0.12345678901234567890", ""},
      {"INTEGER", kText, "7", "7"},
      {"INTEGER", kText, "007", ""},
      {"INTEGER", kText, " 7", ""},
      {"INTEGER", kText, "+7", ""},
      {"STRING", kText, "1e5", ""},
      {"STRING", kText, "1e999", ""},
      {"STRING", kText, "1.5", "1.5"},
      {"STRING", kText, "1.0", ""},
      {"STRING", kText, "", "''"},
      {"REAL", kText, "7", ""},
      {"DATE", kDate, "2024-02-29", "'2024-02-29'"},
  };
  for (const Case& one : cases) {
    SCOPED_TRACE(one.declared + " " + one.text);
    Sql("DROP TABLE IF EXISTS t; CREATE TABLE t (v " + one.declared + ")");
    const std::optional<Refusal> refusal = Apply({.assign = {{0, one.type}}}, {one.text});
    if (one.stored.empty()) {
      EXPECT_EQ(refusal.value_or(Refusal()).remedy, "declare column \"v\" as TEXT");
      continue;
    }
    EXPECT_THAT(Sql("SELECT quote(v) FROM t"), ElementsAre(one.stored));
    EXPECT_FALSE(
        Apply({.operation = Operation::kDelete, .match = {{0, one.type}}, .match_whole_row = true},
              {one.text}));
  }
}

}  // namespace
}  // namespace trailgate::sqlite
