#include <array>

#include "connectors/sqlite/sqlite_fixture.h"

namespace trailgate::sqlite {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::Optional;

class SqliteSessionTest : public SqliteFixture {
 protected:
  SqliteSessionTest() { Sql("CREATE TABLE t (id INTEGER PRIMARY KEY, v CHECK (v <> 'bad'))"); }

  const WriteShape insert{.assign = {{0, LogicalType::kInteger}, {1, LogicalType::kText}}};
};

TEST_F(SqliteSessionTest, ARefusedTryLeavesNothingAndTheTransactionGoesOn) {
  ASSERT_FALSE(target->TryWrite(Plan(insert, {"1", "kept"})));
  WritePlan two_rows = Plan(insert, {"2", "undone", "3", "bad"});
  std::get<RowStep>(two_rows.steps[0]).row_count = 2;

  EXPECT_THAT(target->TryWrite(two_rows), Optional(Field(&Refusal::sql_state, "23514")));
  EXPECT_FALSE(Apply(insert, {"4", "later"}));
  EXPECT_THAT(Sql("SELECT v FROM t"), ElementsAre("kept", "later"));
}

TEST_F(SqliteSessionTest, ARenderedRowRunsToTheSameResult) {
  const WriteShape upsert{.operation = Operation::kUpdate,
                          .match = {insert.assign[0]},
                          .assign = {insert.assign[1]},
                          .if_missing = IfMissing::kInsert};
  for (const std::string& text : {std::string("a'b\r\n;--"), std::string(2000, '\n')}) {
    const WritePlan plan = Plan(upsert, {"1", text.c_str()});
    const std::string sql = target->Render(*std::get<RowStep>(plan.steps[0]).shape, plan.values);
    Sql(sql);

    EXPECT_EQ(sql.find('\n'), std::string::npos);
    EXPECT_THAT(Sql("SELECT v FROM t"), ElementsAre(text));
  }
}

TEST_F(SqliteSessionTest, ARenderedRowExpectsItsOldValues) {
  Sql("DELETE FROM t; INSERT INTO t VALUES (1, 'old')");
  const WriteShape update{.operation = Operation::kUpdate,
                          .match = {insert.assign[0]},
                          .assign = {insert.assign[1]},
                          .expect = {insert.assign[1]}};
  const WritePlan plan = Plan(update, {"1", "new", "old"});
  Sql(target->Render(*std::get<RowStep>(plan.steps[0]).shape, plan.values));

  EXPECT_THAT(Sql("SELECT v FROM t"), ElementsAre("new"));
}

TEST_F(SqliteSessionTest, KnowsWhatAPlainQueryReadsButNotAViewOrAWrite) {
  Sql("CREATE VIEW v AS SELECT * FROM t");
  const auto reads = [&](const char* sql) { return target->Session().Prepare({sql})->Reads(); };

  EXPECT_THAT(reads("select count(*) from [T]"), Optional(ElementsAre(TableName{.name = "t"})));
  EXPECT_FALSE(reads("select * from v"));
  EXPECT_FALSE(reads("delete from t"));
}

TEST_F(SqliteSessionTest, ACallOutlivesARollbackAndGivesCanonicalText) {
  const auto call = target->Session().Prepare({"select 0.1 + 0.2, x'00ff', null"});
  target->Rollback();
  std::array<Value, 3> results;
  Storage storage;

  ASSERT_FALSE(call->Run({}, false, results, storage));
  EXPECT_THAT(results, ElementsAre(Value("0.30000000000000004"), Value("\\x00ff"), Value::Null()));
}

}  // namespace
}  // namespace trailgate::sqlite
