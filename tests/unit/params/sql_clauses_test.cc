#include "params/parameter_files.h"

namespace trailgate {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

class SqlClausesTest : public ParameterFileTest {
 protected:
  static GroupSettings LoadMap(const std::string& options) {
    return LoadReplicat("MAP a, TARGET b, " + options + ";");
  }
  static std::vector<Lookup> Lookups(const std::string& options) {
    return LoadMap(options).rules.at(0).lookups;
  }
  static std::string Query(const std::string& written) {
    return Lookups("SQLEXEC (ID q, QUERY " + written + ", NOPARAMS)").at(0).text;
  }
};

TEST_F(SqlClausesTest, ReadsEveryOptionOfALookup) {
  const std::vector<Lookup> lookups = Lookups(
      "SqlExec (Id q, Query 'select 1', Params (p1 = x, REQUIRED :p2 = y + 1, required = 2),\n"
      "AllParams Optional, BeforeFilter, Error Report, Exec SourceRow, Trace Error, DBOP,\n"
      "MaxVarcharLen 500, ParamBufSize 20000),\n"
      "SQLEXEC (SPNAME app.\"Tier\", PARAMS (a = q.x, OPTIONAL b = 1))");

  ASSERT_EQ(lookups.size(), 2);
  const auto required = [](bool value) { return Field(&Lookup::Parameter::required, value); };
  EXPECT_THAT(lookups[0].parameters, ElementsAre(required(false), required(true), required(false)));
  EXPECT_EQ(lookups[0].parameters[1].name, "p2");
  EXPECT_TRUE(lookups[0].before_filter);
  EXPECT_EQ(lookups[0].on_error, Lookup::OnError::kReport);
  EXPECT_EQ(lookups[0].frequency, Lookup::Frequency::kSourceRow);
  EXPECT_EQ(lookups[0].trace, Lookup::Trace::kErrors);
  EXPECT_TRUE(lookups[1].is_procedure);
  EXPECT_EQ(lookups[1].id, "app.Tier");
  EXPECT_EQ(lookups[1].text, "app.\"Tier\"");
  EXPECT_EQ(lookups[1].on_error, Lookup::OnError::kFinal);
  EXPECT_THAT(lookups[1].parameters, ElementsAre(required(true), required(false)));
}

TEST_F(SqlClausesTest, SqlMayBeQuotedAndBrokenInAnyWay) {
  for (const char* const written :
       {"'select a\nfrom t where b = ''x'''", "\"select a&\r\nfrom t where b = 'x'\"",
        "'select a' &\n \"from t where b = 'x'\"",
        "\n\u201Cselect\u00A0a\nfrom t where b = 'x'\u201D"}) {
    EXPECT_EQ(Query(written), "select a\nfrom t where b = 'x'") << written;
  }
  EXPECT_EQ(Query("\"select '\\x41\u00A0' -- ; #m ?A\""), "select '\\x41\u00A0' -- ; #m ?A");
}

TEST_F(SqlClausesTest, SqlInAMacroMaySpanLines) {
  const Lookup lookup = LoadReplicat(
                            "MACRO #m PARAMS (#c) BEGIN SQLEXEC (ID q, QUERY 'select ''#c''\n"
                            "-- #c\nfrom t', PARAMS (p = #c)) END;\nMAP a, TARGET b, #m(x);")
                            .rules.at(0)
                            .lookups.at(0);

  EXPECT_EQ(lookup.text, "select '#c'\n-- #c\nfrom t");
  EXPECT_EQ(lookup.parameters.at(0).value.text, "x");
}

TEST_F(SqlClausesTest, WhatAFilterNeedsRunsBeforeIt) {
  const auto early = [](bool value) { return Field(&Lookup::before_filter, value); };
  EXPECT_THAT(
      Lookups("FILTER (@GETVAL(C.x) = 1), SQLEXEC (ID a, QUERY 'q'), SQLEXEC (ID b, QUERY 'q'),"
              "SQLEXEC (ID c, QUERY 'q', PARAMS (p = a.x)), COLMAP (x = b.x)"),
      ElementsAre(early(true), early(false), early(true)));
}

TEST_F(SqlClausesTest, SaysThatALookupOnTheSourceSeesThePresent) {
  EXPECT_THAT(LoadExtract("TABLE a, SQLEXEC (SPNAME p, NOPARAMS);").notes,
              ElementsAre(HasSubstr("SQLEXEC p sees the database as it is")));
}

TEST_F(SqlClausesTest, ReadsStandaloneStatements) {
  const std::vector<StandaloneSql> statements =
      LoadExtract(
          "SQLEXEC 'call\n p()'\nsqlexec \"select 1\" every 2 minutes\nSQLEXEC 'x', ONEXIT;")
          .statements;

  ASSERT_EQ(statements.size(), 3);
  EXPECT_EQ(statements[0].text, "call\n p()");
  EXPECT_FALSE(statements[0].every || statements[0].on_exit);
  EXPECT_EQ(statements[1].every, std::chrono::seconds(120));
  EXPECT_TRUE(statements[2].on_exit);
}

TEST_F(SqlClausesTest, RefusesWhatIsMalformed) {
  const Mistakes in_map = {
      {"SQLEXEC (QUERY 'q')", "has no ID"},
      {"SQLEXEC (ID q)", "has no QUERY or SPNAME"},
      {"SQLEXEC (SPNAME p, QUERY 'q')", "has QUERY or SPNAME already"},
      {"SQLEXEC (SPNAME p), SQLEXEC (ID P, QUERY 'q')", "an ID of its own"},
      {"SQLEXEC (SPNAME p, PARAMS (a = 1, A = 2))", "given a value twice"},
      {"SQLEXEC (SPNAME p, ERROR IGNOR)", "write IGNORE"},
      {"SQLEXEC (SPNAME p, BEFORFILTER)", "write BEFOREFILTER"},
      {"SQLEXEC (SPNAME p, PARAMS (a = q.x)), SQLEXEC (SPNAME q)", "has the ID q"},
      {"SQLEXEC (ID q, QUERY 'a = 'x' and b')", "double each quote"},
      {"SQLEXEC (ID q, QUERY ' ')", "this SQL is empty"},
      {"SQLEXEC (ID q, QUERY 'open)", "2:39: error: this quote is never closed"},
  };
  ExpectRefused(LoadMap, in_map);
  ExpectRefused(LoadReplicat, {{"SQLEXEC (ID q, QUERY 'q')", "an option of TABLE or MAP"},
                               {"SQLEXEC 'q' EVERY 0 SECONDS", "from 1 to"},
                               {"SQLEXEC 'q' EVERY 99999 DAYS", "shorten it"},
                               {"SQLEXEC 'q' EVERY 5", "a unit of time"}});
}

}  // namespace
}  // namespace trailgate
