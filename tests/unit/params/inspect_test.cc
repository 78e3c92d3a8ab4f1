#include "params/parameter_files.h"

namespace trailgate {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class InspectTest : public ParameterFileTest {
 protected:
  static FileFindings Inspect(const std::string& text, bool offline = true) {
    ReplaceFileDurably("g.prm", text);
    return InspectParameterFile("g.prm", offline);
  }

  static std::vector<std::string> Errors(const std::string& text, bool offline = true) {
    std::vector<std::string> texts;
    for (const Error& error : Inspect(text, offline).errors) {
      texts.emplace_back(error.what());
    }
    return texts;
  }
};

TEST_F(InspectTest, ReportsEveryMistakeInOnePass) {
  EXPECT_THAT(Errors("REPLICAT r\n"
                     "GROUPTRANOPS 5\n"
                     "MAP a, TARGET b\n"
                     "MAP c, TARGET d, COLMAP (x = 'open);\n"
                     "SETENV (A = 'b'\n"
                     "MAP e, TARGET f, COLMAP (x = @NOPE(1), y = @IF(1, 2));\n"
                     "MAP c.s.t, TARGET f, DEF orders, KEYCOL (x);\n"
                     "#none(1)\n"),
              ElementsAre(HasSubstr("g.prm:2:1"), HasSubstr("g.prm:3:1"), HasSubstr("g.prm:4:30"),
                          HasSubstr("g.prm:5:8"), HasSubstr("g.prm:6:30"), HasSubstr("g.prm:6:44"),
                          HasSubstr("g.prm:7:34"), HasSubstr("g.prm:8:1")));
}

TEST_F(InspectTest, APasswordAfterAnUnclosedBracketStaysHidden) {
  EXPECT_THAT(Errors("REPLICAT r\nGETENV (A\nUSERID u, PASSWORD two hunter\n"),
              ElementsAre(HasSubstr("never closed"), Not(HasSubstr("hunter"))));
}

TEST_F(InspectTest, WhatIsKnownButNotBuiltIsWellFormed) {
  for (const char* const text : {
           "SOURCEISTABLE\nUSERID u/pw@tns\nRMTHOST h\nRMTTASK REPLICAT, GROUP r\n"
           "TABLE s.t, SQLPREDICATE 'AS OF SCN 12';",
           "SPECIALRUN\nEND 2020-01-01 10:00\nUSERID u, PASSWORD AB12, AES128, ENCRYPTKEY k\n"
           "EXTFILE ./x\nMAP a.b, TARGET c.d;",
           "REPLICAT k\nTARGETDB LIBFILE libggjava.so SET property=dirprm/k.props\n"
           "MAP p.s.*, TARGET s.*;",
           "EXTRACT e\nUSERIDALIAS a DOMAIN d\nEXTTRAIL aa\nSOURCECATALOG p\n"
           "DDL\n INCLUDE OPTYPE alter OBJTYPE 'table'\n INSTRWORDS 'a b'\n EXCLUDE OBJNAME s.t\n"
           "SEQUENCE s.*;\nTABLE s.*;",
           "REPLICAT r\nUSERID u@tns, PASSWORD p\nTABLE s.t, EVENTACTIONS (LOG INFO, IGNORE);\n"
           "MAP s.t, TARGET s.t, SQLEXEC (ID q, QUERY 'select a from b', PARAMS (p = (c))),\n"
           "COLMAP (x = @GETVAL(q.a), y = q.a), COLCHARSET (UTF-8, x, (y));",
       }) {
    EXPECT_THAT(Errors(text), IsEmpty()) << text;
    EXPECT_FALSE(Inspect(text).unbuilt.empty()) << text;
    EXPECT_FALSE(Inspect(text).group.has_value()) << text;
  }
}

TEST_F(InspectTest, TellsTheKindOfFileFromItsParameters) {
  EXPECT_THAT(Errors("GGSCHEMA gg\nCHECKPOINTTABLE gg.c"), IsEmpty());
  EXPECT_THAT(Errors("DEFSFILE a.def\nSOURCEDB sqlite:a\nTABLE s.*;"), IsEmpty());
  EXPECT_THAT(Inspect("MACRO #m BEGIN END;").notes, ElementsAre(HasSubstr("for INCLUDE")));
  EXPECT_THAT(Errors("PORT 7809\nMAP a, TARGET b;"), ElementsAre(HasSubstr("in Manager's file")));
  EXPECT_THAT(Errors("TARGETDB sqlite:a\nMAP a, TARGET b;"), ElementsAre(HasSubstr("its group")));
  EXPECT_THAT(Errors("-- nothing"), ElementsAre(HasSubstr("its group")));
}

TEST_F(InspectTest, WhatThisMachineLacksIsANoteUnlessItIsToConnect) {
  for (const char* const lines :
       {"SOURCEDB tg_absent", "SOURCEDB sqlite:${TG_UNSET}", "SOURCEDB sqlite:a\n?TG_UNSET",
        "SOURCEDB sqlite:a\nTARGETDEFS absent.def", "SQLEXEC 'select 1'"}) {
    const std::string text = "EXTRACT e\n" + std::string(lines) + "\nEXTTRAIL aa\nTABLE t;";
    EXPECT_THAT(Errors(text), IsEmpty()) << lines;
    EXPECT_THAT(Inspect(text).notes, ElementsAre(HasSubstr("before it runs here"))) << lines;
    EXPECT_EQ(Errors(text, false).size(), 1) << lines;
  }
}

TEST_F(InspectTest, TakesAFileCalledMgrForManagers) {
  ReplaceFileDurably("mgr.prm", "-- all defaults");
  EXPECT_THAT(InspectParameterFile("mgr.prm", true).errors, IsEmpty());

  ReplaceFileDurably("mgr.prm", "PURGEOLDEXTRACTS ./dirdat/*, MINKEEP 3\nEXTRACT e");
  EXPECT_EQ(InspectParameterFile("mgr.prm", true).errors.size(), 2);
}

TEST_F(InspectTest, OnlyAPassThroughPumpIsNotAskedForADatabase) {
  EXPECT_THAT(Inspect("EXTRACT p\nEXTTRAIL aa\nTABLE t;").notes,
              ElementsAre(HasSubstr("unless as a pump, add SOURCEDB")));
  EXPECT_THAT(Inspect("EXTRACT p\nPASSTHRU\nEXTTRAIL aa\nTABLE t;").notes, IsEmpty());
}

TEST_F(InspectTest, FindsEveryUnknownLookupWithoutADatabase) {
  EXPECT_THAT(Errors("REPLICAT r\nMAP a, TARGET b, SQLEXEC (ID q, QUERY 'select 1'),\n"
                     "FILTER (p.x = 1), COLMAP (x = q.x, y = @GETVAL(r.y));"),
              ElementsAre(HasSubstr("g.prm:3:9"), HasSubstr("g.prm:3:48")));
}

TEST_F(InspectTest, PointsOutThatAnExtTrailAfterRmtHostIsLocal) {
  EXPECT_THAT(Inspect("EXTRACT p\nRMTHOST 127.0.0.1\nEXTTRAIL aa\nTABLE t;").notes,
              Contains(HasSubstr("g.prm:3: EXTTRAIL is a local trail")));
}

TEST_F(InspectTest, GivesUpOnAFileOfNothingButMistakes) {
  std::string text;
  for (int i = 0; i < 2000; ++i) {
    text += "=\n";
  }

  const std::vector<std::string> errors = Errors(text);

  ASSERT_EQ(errors.size(), 1001);
  EXPECT_THAT(errors.back(), HasSubstr("gave up"));
}

}  // namespace
}  // namespace trailgate
