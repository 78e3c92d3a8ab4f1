#include "connectors/postgres/ddl/statement_text.h"

#include <gtest/gtest.h>

namespace trailgate::postgres {
namespace {

constexpr const char* kTriggerFrame = "PL/pgSQL function on_change() line 9 at GET DIAGNOSTICS";

StatementText TextOfBatch(const std::string& tag, const std::string& query) {
  const Fields facts{{"tag", tag}, {"query", query}, {"context", kTriggerFrame}};
  return StatementText(ResultRow(facts));
}

StatementText TextInside(const std::string& frames) {
  const Fields facts{{"tag", "DROP TABLE"}, {"context", kTriggerFrame + ('\n' + frames)}};
  return StatementText(ResultRow(facts));
}

TEST(StatementTextTest, KeepsTheCommentsOfALoneStatement) {
  EXPECT_EQ(TextOfBatch("DROP TABLE", " /* a /* ; */ b */ drop table t; -- end").Statement(),
            "/* a /* ; */ b */ drop table t");
}

TEST(StatementTextTest, PicksTheOnlyOneOfItsKindWhateverTheQuotesHide) {
  const std::string batch = R"(SELECT '; CREATE INDEX a', E'\'; CREATE INDEX b', "x;""y", a$b$;
    DO $f$ ; CREATE INDEX c $$ $f$; CREATE UNIQUE INDEX d ON t (n); CREATE TABLE u ())";
  EXPECT_EQ(TextOfBatch("CREATE INDEX", batch).Statement(), "CREATE UNIQUE INDEX d ON t (n)");
}

TEST(StatementTextTest, GivesNoneWhenInDoubt) {
  for (const char* const batch : {"DROP TABLE a; DROP TABLE b", R"(DROP TABLE a; SELECT '\'; x')",
                                  "DROP TABLE a; SELECT $$", ""}) {
    EXPECT_EQ(TextOfBatch("DROP TABLE", batch).Statement(), std::nullopt) << batch;
  }
  EXPECT_EQ(TextInside("SQL function \"f\" statement 1").Statement(), std::nullopt);
}

TEST(StatementTextTest, TakesTheInnermostStatementOfAFunction) {
  EXPECT_EQ(
      TextInside("SQL statement \"DROP TABLE \"T\"\"\nPL/pgSQL function f() line 1 at EXECUTE\n"
                 "SQL statement \"SELECT f()\"\nPL/pgSQL function g() line 1 at PERFORM")
          .Statement(),
      "DROP TABLE \"T\"");
}

TEST(StatementTextTest, TellsACastFromAComputedColumn) {
  const auto computes = [](const std::string& actions) {
    return TextOfBatch("ALTER TABLE", "ALTER TABLE t " + actions).MayComputeColumns();
  };
  EXPECT_FALSE(computes("ALTER n TYPE bigint /* USING */, ADD UNIQUE USING INDEX i"));
  EXPECT_FALSE(computes(R"(ALTER COLUMN "N" SET DATA TYPE numeric(9, 2) using "N"::numeric(9,2))"));
  EXPECT_TRUE(computes("ALTER n TYPE bigint USING m::bigint"));
  EXPECT_TRUE(computes("ALTER n TYPE numeric USING n::int"));
  EXPECT_TRUE(computes("ALTER n TYPE int USING n::int + 1"));
  EXPECT_TRUE(computes("ADD m int; ALTER TABLE t ALTER n TYPE int USING 0"));
  EXPECT_TRUE(TextInside("SQL function \"f\" statement 1").MayComputeColumns());
}

}  // namespace
}  // namespace trailgate::postgres
