#include "base/text.h"
#include "params/parameter_files.h"

namespace trailgate {
namespace {

class LoadStatementsTest : public ParameterFileTest {
 protected:
  static GroupSettings LoadTask(const std::string& lines) {
    return Load("SOURCEISTABLE\nSOURCEDB sqlite:a\n" + lines + "\nTABLE last;");
  }

  static std::string Predicate(const std::string& written) {
    return LoadTask("EXTFILE ld\nTABLE t, SQLPREDICATE " + written + ";").rules[0].predicate;
  }
};

TEST_F(LoadStatementsTest, InnerQuotesOfAPredicateMayBeDoubledOrNot) {
  for (const std::string sql :
       {"WHERE a = 1", "WHERE a = 'x'", "WHERE d > '2020-01-01 10:00' AND a = 1",
        "WHERE a IN ('x', ';', ',') ORDER BY a", "WHERE a LIKE ' %--'", "WHERE a = 'it''s'",
        "WHERE a <> ''", "WHERE a = 'x'\n  AND b = 'y'"}) {
    EXPECT_EQ(Predicate("'" + sql + "'"), sql);
    EXPECT_EQ(Predicate(Quoted(sql, '\'')), sql);
    EXPECT_EQ(Predicate('"' + sql + '"'), sql);
  }
  EXPECT_EQ(Predicate(R"("WHERE "Id" = 1")"), R"(WHERE "Id" = 1)");
}

TEST_F(LoadStatementsTest, OtherOptionsMayFollowAPredicate) {
  EXPECT_EQ(Predicate("'WHERE a = 'x'', FILTER (b = 'y')"), "WHERE a = 'x'");
  EXPECT_EQ(Predicate("'WHERE a = 1' COLS (a) -- it's\n"), "WHERE a = 1");
}

TEST_F(LoadStatementsTest, APredicateThatReadsTwoWaysIsRefused) {
  EXPECT_THAT([] { Predicate("'WHERE a <> '' AND b <> '''"); }, Invalid("double quotes"));
}

TEST_F(LoadStatementsTest, AFileMayBeNamedWithItsFirstNumber) {
  const GroupSettings settings = LoadReplicat("EXTFILE ./dirdat/ld000000");

  EXPECT_EQ(settings.load.input, "./dirdat/ld");
  EXPECT_TRUE(settings.trails.empty());
}

TEST_F(LoadStatementsTest, RefusesMistakes) {
  ExpectRefused(LoadTask, {{"", "no EXTFILE"},
                           {"EXTFILE ld, PURGE, APPEND", "exclude each other"},
                           {"EXTFILE ld, PRUGE", "PURGE"},
                           {"EXTFILE dirdat/", "names a folder"},
                           {"RMTFILE ld", "no RMTHOST"},
                           {"RMTHOST 127.0.0.1\nRMTTASK REPLICAT r", "GROUP"},
                           {"EXTFILE ld\nENCRYPTTRAIL", "would encrypt no trail"},
                           {"EXTFILE ld\nTABLE t, SQLPREDICATE 'WHERE a = 'x';", "never closed"}});
  ExpectRefused(LoadReplicat, {{"EXTFILE a\nEXTFILE b", "one file or trail"},
                               {"MAP a, TARGET b, SQLPREDICATE 'WHERE 1';", "no meaning in MAP"}});
}

}  // namespace
}  // namespace trailgate
