#include <filesystem>
#include <random>

#include "params/parameter.h"
#include "params/parameter_files.h"
#include "syntax/lexer.h"

namespace trailgate {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

using LoadTest = ParameterFileTest;

auto Invalid(const std::string& text) {
  return FailsWith(ErrorCode::kInvalidInput, text);
}

TEST_F(LoadTest, ReadsAnExtract) {
  const GroupSettings settings = Load(
      "extract Ext1\nSourceDB POSTGRESQL://gg@127.0.0.1:5432/a\n"
      "EXTTRAIL ./dirdat/aa, FORMAT RELEASE 12.2\nTABLEEXCLUDE s.tmp*;\nSCHEMAEXCLUDE audit\n"
      "TABLE s.*;; TABLE s.t\n  KeyCols (a,\n b)\n;\nCHECKPARAMS");

  EXPECT_EQ(settings.name, "EXT1");
  EXPECT_EQ(settings.database.url, "postgresql://gg@127.0.0.1:5432/a");
  EXPECT_EQ(settings.trail, "./dirdat/aa");
  EXPECT_TRUE(settings.check_only);
  const TableSelection selection = SelectionOf(settings);
  ASSERT_EQ(selection.entries.size(), 2);
  EXPECT_THAT(selection.entries[1].columns, ElementsAre(Name{"a"}, Name{"b"}));
  EXPECT_TRUE(selection.Excludes({{"s", "tmp1"}}));
  EXPECT_TRUE(selection.Excludes({{"audit", "t"}}));
  EXPECT_FALSE(selection.Excludes({{"s", "t"}}));
}

TEST_F(LoadTest, TogglesGovernTheRulesBelowThem) {
  const GroupSettings settings =
      LoadReplicat("MAP a.*, TARGET b.old_*;\nGETTRUNCATES;\nMAP c TARGET d;\nIGNORETRUNCATES");

  ASSERT_EQ(settings.rules.size(), 3);
  EXPECT_EQ(ToString(settings.rules[0].target.value_or(TablePattern{})), "b.old_*");
  EXPECT_EQ(settings.rules[0].truncates, TruncatePolicy::kUnstated);
  EXPECT_EQ(settings.rules[1].truncates, TruncatePolicy::kGet);
  EXPECT_EQ(settings.rules[2].truncates, TruncatePolicy::kIgnore);
}

TEST_F(LoadTest, ReadsHowReplicatGroupsItsWork) {
  EXPECT_EQ(LoadReplicat("").group_operations, std::nullopt);
  EXPECT_EQ(LoadReplicat("GROUPTRANSOPS 0").group_operations, 1);
  EXPECT_TRUE(LoadReplicat("BATCHSQL BATCHESPERQUEUE 100, OPSPERBATCH 2000").fold);
  EXPECT_FALSE(LoadReplicat("NOBATCHSQL").fold);
}

TEST_F(LoadTest, SetEnvCountsForLaterLinesAndLeavesTheEnvironmentAlone) {
  const GroupSettings settings = LoadExtract(
      "SETENV (TG_A = 's.*')\nSETENV (TG_B=/a--b,c)\nSETENV (\"TG_C=x y\")\nGETENV (TG_B)\n"
      "GETENV (TG_D)\nTABLE ?TG_A;");

  EXPECT_THAT(settings.environment,
              ElementsAre(Pair("TG_A", "s.*"), Pair("TG_B", "/a--b,c"), Pair("TG_C", "x y")));
  EXPECT_THAT(settings.notes, ElementsAre("TG_B = /a--b,c", "TG_D is not set"));
  EXPECT_EQ(ToString(settings.rules[0].source), "s.*");
  EXPECT_EQ(std::getenv("TG_A"), nullptr);
}

TEST_F(LoadTest, GlobalsFillInWhatTheFileLeavesOut) {
  ReplaceFileDurably("GLOBALS", "CHECKPOINTTABLE gg.chk\nEXCLUDEWILDCARDOBJECTSONLY\nGGSCHEMA gg");

  EXPECT_EQ(ToString(LoadGlobals().checkpoint_table.value_or(TablePattern{})), "gg.chk");
  EXPECT_TRUE(LoadExtract("").exclusions.spare_named_tables);
  EXPECT_THAT(LoadExtract("").notes, ElementsAre(HasSubstr("GLOBALS:3: GGSCHEMA")));
}

TEST_F(LoadTest, NotesParametersThatHaveNoEffect) {
  EXPECT_THAT(LoadExtract("TRANLOGOPTIONS DBLOGREADER\nDISCARDFILE .\\x.dsc, PURGE").notes,
              ElementsAre(HasSubstr("g.prm:2: TRANLOGOPTIONS has no effect"),
                          HasSubstr("g.prm:3: DISCARDFILE has no effect")));
}

TEST_F(LoadTest, RefusesWhatWouldChangeTheDataAndIsNotBuilt) {
  for (const char* const line :
       {"HANDLECOLLISIONS", "MAP a, TARGET b, ColMap (x = @GetEnv ('a', 'b'));", "#copy (a)",
        "MAP a, TARGET b, #clause();", "MACRO #m", "DBOPTIONS NOSUPPRESSTRIGGERS",
        "USERIDALIAS a"}) {
    EXPECT_THAT([&] { LoadReplicat(line); }, FailsWith(ErrorCode::kNotSupported, "g.prm:2:"));
  }
  for (const char* const line : {"TRANLOGOPTIONS EXCLUDEUSER gg", "TABLE a, TARGET b;"}) {
    EXPECT_THAT([&] { LoadExtract(line); }, FailsWith(ErrorCode::kNotSupported, "g.prm:2:"));
  }
  EXPECT_THAT([] { LoadExtract("EXTTRAIL bb"); }, FailsWith(ErrorCode::kNotSupported, "second"));
}

TEST_F(LoadTest, AParameterWithNoEffectNeverSwallowsOneThatMatters) {
  EXPECT_THAT([] { LoadReplicat("ASSUMETARGETDEFS &\nMAP a, TARGET b;"); }, Invalid("g.prm:3:1"));
}

TEST_F(LoadTest, NamesThePlaceAndRemedyOfAMistake) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"  GROUPTRANOPS 5", "2:3: error: unknown parameter \"GROUPTRANOPS\""},
      {"GROUPTRANOPS 5", "remedy: write GROUPTRANSOPS"},
      {"GROUPTRANSOPS -1", "2:15: error: expected a number"},
      {"GROUPTRANSOPS 99999999999999999999", "write a whole number"},
      {"GETTRUNCATES now", "2:14: error: expected the end of the line"},
      {"MAP a, TARGET b", "2:1: error: this MAP statement does not end with a semicolon"},
      {"MAP a, TARGET b, KEYCOL (x);", "remedy: write KEYCOLS"},
      {"MAP a, TARGET b, TARGET c;", "TARGET is given twice"},
      {"MAP a;", "has no TARGET"},
      {"MAP a.*, TARGET b.t?;", "2:17: error: a target's name cannot hold"},
      {"TABLE a;", "TABLE has no meaning in a Replicat"},
      {"CHECKPOINTTABLE a.b", "move it to the file GLOBALS"},
      {"REPLICAT again", "line 1 names the group already"},
  };
  for (const auto& mistake : cases) {
    EXPECT_THAT([&] { LoadReplicat(mistake.first); }, Invalid(mistake.second));
  }
}

TEST_F(LoadTest, RefusesAFileThatIsIncomplete) {
  EXPECT_THAT([] { Load(""); }, Invalid("does not name its group"));
  EXPECT_THAT([] { Load("TABLE a;\nEXTRACT e"); }, Invalid("before the EXTRACT"));
  EXPECT_THAT([] { Load("EXTRACT e\nTABLE a;"); }, Invalid("no EXTTRAIL"));
  EXPECT_THAT([] { Load("EXTRACT e\nEXTTRAIL aa"); }, Invalid("no TABLE"));
  EXPECT_THAT([] { Load("EXTRACT e\nEXTTRAIL aa\nTABLE a"); }, Invalid("semicolon"));
  EXPECT_THAT([] { Load("REPLICAT r\nMAP a, TARGET b;"); }, Invalid("add TARGETDB"));
}

TEST_F(LoadTest, RefusesAFileOverTheSizeLimit) {
  EXPECT_THAT([] { Load(std::string(kMaxTextBytes + 1, ' ')); }, Invalid("the limit is"));
}

TEST_F(LoadTest, ADamagedFileLoadsOrGetsAnErrorWithAPlaceAndRemedy) {
  const std::string clean =
      "REPLICAT r\nSETENV (A='b')\nTARGETDB db@127.0.0.1:5 USERID u, PASSWORD \"p\"\n"
      "MAP ?A.*, &\n TARGET \"x\".${A}, KEYCOLS (a, \\x41); -- é\n";
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    std::string text = clean;
    for (int edit = 0; edit < 3; ++edit) {
      text.replace(random() % text.size(), random() % 3, 1, clean[random() % clean.size()]);
    }
    try {
      EXPECT_FALSE(Load(text).rules.empty()) << text;
    } catch (const Error& error) {
      EXPECT_TRUE(error.Where().line > 0 && !error.Remedy().empty()) << text << error.what();
    }
  }
}

TEST(ParameterTableTest, TheManualNamesEveryParameterThatIsAccepted) {
  const std::string page = ReadWholeFile(
      std::filesystem::path(__FILE__).parent_path() / "../../../docs/parameters.md", kMaxTextBytes);
  for (const Parameter& parameter : AllParameters()) {
    const std::string name = '`' + std::string(parameter.name);
    const bool named =
        page.find(name + '`') != std::string::npos || page.find(name + ' ') != std::string::npos;
    EXPECT_TRUE(named || parameter.support == Support::kNotBuilt) << parameter.name;
  }
}

}  // namespace
}  // namespace trailgate
