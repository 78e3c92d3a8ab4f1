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

TEST_F(LoadTest, ReadsAnExtract) {
  const GroupSettings settings = Load(
      "extract Ext1\nSourceDB POSTGRESQL://gg@127.0.0.1:5432/a\n"
      "EXTTRAIL ./dirdat/aa, FORMAT RELEASE 12.2\nTABLEEXCLUDE s.tmp*;\nSCHEMAEXCLUDE audit\n"
      "TABLE s.*;; TABLE s.t\n  KeyCols (a,\n b)\n;\nCHECKPARAMS");

  EXPECT_EQ(settings.name, "EXT1");
  EXPECT_EQ(settings.database.url, "postgresql://gg@127.0.0.1:5432/a");
  EXPECT_EQ(settings.trails.at(0).path, "./dirdat/aa");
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
  EXPECT_EQ(settings.rules[0].toggles.truncates, TruncatePolicy::kUnstated);
  EXPECT_EQ(settings.rules[1].toggles.truncates, TruncatePolicy::kGet);
  EXPECT_EQ(settings.rules[2].toggles.truncates, TruncatePolicy::kIgnore);
}

TEST_F(LoadTest, AnOptionOverridesAToggleForItsStatementAlone) {
  const GroupSettings settings = LoadReplicat(
      "IGNOREDELETES\nTRIMSPACES\nCOLMATCH NAMES t = s\n"
      "MAP a, TARGET b,\nINSERTALLRECORDS\nNOTRIMSPACES;\nGETDELETES\nCOLMATCH PREFIX p_");

  const Toggles& first = settings.rules.at(0).toggles;
  const Toggles& second = settings.rules.at(1).toggles;
  EXPECT_TRUE(first.insert_all_records && !first.operations.deletes);
  EXPECT_TRUE(!second.insert_all_records && second.operations.deletes);
  EXPECT_EQ(first.trim_spaces, false);
  EXPECT_EQ(second.trim_spaces, true);
  EXPECT_TRUE(first.column_matching->prefixes.empty());
  EXPECT_THAT(second.column_matching->prefixes, ElementsAre("p_"));
  EXPECT_EQ(second.column_matching->names.at(0).target, Name{"t"});
}

TEST_F(LoadTest, ReadsColumnMapsAndFilters) {
  const TableRule rule =
      LoadReplicat(
          "MAP a, TARGET b, ColMap (UseDefaults, TK-HOST = x - 1,\nmap = y),\n"
          "FILTER (ON UPDATE, ON DELETE x > 1, RAISEERROR 7), WHERE (ignore = 1),\n"
          "FILTER (IGNORE DELETE, ignore > 2);")
          .rules.at(0);

  const ColumnMap map = rule.column_map.value_or(ColumnMap{});
  EXPECT_TRUE(map.use_defaults);
  ASSERT_EQ(map.assignments.size(), 2);
  EXPECT_EQ(map.assignments[0].name, Name{"TK-HOST"});
  EXPECT_EQ(map.assignments[0].value.text, "-");
  ASSERT_EQ(rule.filters.size(), 3);
  EXPECT_EQ(rule.filters[0].tested, (OperationSet{.inserts = false}));
  EXPECT_EQ(rule.filters[0].raise_error, 7);
  EXPECT_EQ(rule.filters[1].tested, OperationSet{});
  EXPECT_EQ(rule.filters[2].tested, (OperationSet{.deletes = false}));
}

TEST_F(LoadTest, EachTableBelongsToTheTrailAboveIt) {
  const GroupSettings settings = LoadExtract(
      "EXTTRAIL ./aa\nTABLE a, COLS (x), TOKENS (T-1 = 'x');\n"
      "EXTTRAIL bb\nTABLE a, GETBEFORECOLS (ON UPDATE KEY, ON DELETE ALL);");

  ASSERT_EQ(settings.trails.size(), 2);
  ASSERT_EQ(settings.rules.size(), 3);
  EXPECT_EQ(settings.rules[0].tokens.at(0).name, Name{"T-1"});
  EXPECT_EQ(settings.rules[1].trail, 1);
  EXPECT_EQ(settings.rules[2].trail, 0);
  EXPECT_FALSE(settings.rules[1].toggles.get_update_befores);
  EXPECT_FALSE(SelectionOf(settings).entries[0].whole_rows_if_new);
  EXPECT_TRUE(SelectionOf(settings).entries[1].whole_rows_if_new);
}

TEST_F(LoadTest, AFileOverridesWhatGlobalsSayOfQuotesAndNames) {
  ReplaceFileDurably("GLOBALS", "NOUSEANSISQLQUOTES\nNAMEMATCHEXACT");

  EXPECT_EQ(LoadReplicat("").double_quotes, DoubleQuotes::kText);
  EXPECT_TRUE(LoadReplicat("").match_names_exactly);
  EXPECT_EQ(LoadReplicat("USEANSISQLQUOTES").double_quotes, DoubleQuotes::kNames);
  EXPECT_FALSE(LoadReplicat("NAMEMATCHIGNORECASE").match_names_exactly);
}

TEST_F(LoadTest, NeedsTargetDefinitionsButNotSourceDefinitions) {
  EXPECT_THAT(LoadReplicat("SOURCEDEFS x.def").notes, ElementsAre(HasSubstr("no file x.def")));
  EXPECT_THAT([] { LoadExtract("TARGETDEFS x.def"); }, FailsWith(ErrorCode::kNotFound, "2:12"));
}

TEST_F(LoadTest, TheListingMasksTheKeyOfAHash) {
  const std::string listing =
      LoadReplicat(
          "MAP a, TARGET b, COLMAP (x = @hmac_sha256(@STRCAT(a, 'b'),\n'hunter'), y = 'z');")
          .listing;

  EXPECT_THAT(listing, HasSubstr("(a, 'b'),\n********), y = 'z');"));
}

TEST_F(LoadTest, ReadsDefgensFile) {
  ReplaceFileDurably("d.prm", "DefsFile ./dirdef/a.def, APPEND\nSOURCEDB sqlite:a\nTABLE s.*;");

  const DefgenSettings settings = LoadDefgenSettings("d.prm", {});

  EXPECT_EQ(settings.output, "./dirdef/a.def");
  EXPECT_TRUE(settings.append);
  EXPECT_EQ(settings.database.url, "sqlite:a");
  EXPECT_EQ(settings.tables.entries.size(), 1);
}

TEST_F(LoadTest, ReadsHowReplicatGroupsItsWork) {
  EXPECT_EQ(LoadReplicat("").group_operations, std::nullopt);
  EXPECT_EQ(LoadReplicat("GROUPTRANSOPS 0").group_operations, 1);
  EXPECT_TRUE(LoadReplicat("BATCHSQL BATCHESPERQUEUE 100, OPSPERBATCH 2000").fold);
  EXPECT_FALSE(LoadReplicat("NOBATCHSQL").fold);
  EXPECT_EQ(LoadReplicat("MAXTRANSOPS 5").most_operations, 5);
  EXPECT_EQ(LoadReplicat("DEFERAPPLYINTERVAL 2 mins").apply_delay.count(), 120);
}

TEST_F(LoadTest, ReadsHowOftenToReportCounts) {
  const GroupSettings both =
      LoadReplicat("REPORTCOUNT EVERY 1 MINUTE, RATE\nreportcount every 500 records");

  EXPECT_EQ(both.report_every, std::chrono::seconds(60));
  EXPECT_EQ(both.report_every_records, 500);
  EXPECT_EQ(LoadExtract("REPORTCOUNT 7, RATE").report_every_records, 7);
}

TEST_F(LoadTest, ReadsEveryExcludedUser) {
  const GroupSettings settings = LoadExtract(
      "TRANLOGOPTIONS DBLOGREADER EXCLUDEUSER c##gg, EXCLUDEUSER \"App One\"\n"
      "TranLogOptions ExcludeUser batch-*, ASMUSER sys@asm");

  EXPECT_THAT(settings.excluded_users,
              ElementsAre(Name{"c##gg"}, Name{"App One", true}, Name{"batch-*"}));
  ExpectRefused(LoadExtract, {{"TRANLOGOPTIONS EXCLUDEUSER a, b", "before each name"}});
  ExpectRefused(LoadReplicat, {{"TRANLOGOPTIONS EXCLUDEUSER a", "move it to an Extract"}});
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
  EXPECT_THAT(LoadExtract("TRANLOGOPTIONS DBLOGREADER\nMAXDISCARDRECS 5").notes,
              ElementsAre(HasSubstr("g.prm:2: TRANLOGOPTIONS has no effect"),
                          HasSubstr("g.prm:3: MAXDISCARDRECS has no effect")));
}

TEST_F(LoadTest, RefusesParallelismThatContradictsItself) {
  for (const char* const lines :
       {"APPLY_PARALLELISM 0", "APPLY_PARALLELISM 2\nMAX_APPLY_PARALLELISM 4",
        "MIN_APPLY_PARALLELISM 5\nMAX_APPLY_PARALLELISM 4", "MAP a, TARGET b, THREADRANGE (4-2);",
        "MAP a, TARGET b, THREAD (1), THREADRANGE (1-2);"}) {
    EXPECT_THAT([&] { LoadReplicat(lines); }, Invalid("g.prm:")) << lines;
  }
}

TEST_F(LoadTest, RefusesWhatWouldChangeTheDataAndIsNotBuilt) {
  for (const char* const line :
       {"FILTERDUPS", "MAP a, TARGET b, FETCHCOLS (c);", "MAP c.a.t, TARGET b;",
        "DBOPTIONS NOSUPPRESSTRIGGERS", "CHARSET Shift_JIS", "_HIDDEN 1"}) {
    EXPECT_THAT([&] { LoadReplicat(line); }, FailsWith(ErrorCode::kNotSupported, "g.prm:2:"));
  }
  for (const char* const line :
       {"TRANLOGOPTIONS EXCLUDEUSER gg, INCLUDETAG 00", "MAP a, TARGET b;"}) {
    EXPECT_THAT([&] { LoadExtract(line); }, FailsWith(ErrorCode::kNotSupported, "g.prm:2:"));
  }
}

TEST_F(LoadTest, AParameterWithNoEffectNeverSwallowsOneThatMatters) {
  EXPECT_THAT([] { LoadReplicat("ASSUMETARGETDEFS &\nMAP a, TARGET b;"); }, Invalid("g.prm:3:1"));
}

TEST_F(LoadTest, NamesThePlaceAndRemedyOfAMistake) {
  const Mistakes cases = {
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
      {"MAP a, TARGET b, KEYCOLS (x and y);", "2:29: error: the word AND"},
      {"MAP a, TARGET b, COLS (x);", "COLS has no meaning in MAP"},
      {"MAP a, TARGET b, COLMAP (x = 1, X = 2);", "X is given a value twice"},
      {"MAP a, TARGET b, COLMAP (x);", "x is not followed by ="},
      {"MAP a, TARGET b, COLMAP (x = @STRCAAT(a, b));", "@STRCAT"},
      {"MAP a, TARGET b, FILTER (ON UPDATE);", "has no condition"},
      {"MAP a, TARGET b, FILTER (a > 1, b > 2);", "join conditions with AND or OR"},
      {"DEFERAPPLYINTERVAL 8 DAYS", "longer than 7 days"},
      {"REPLACEBADCHAR SUBSTITUTE abcde", "at most 4 characters"},
      {"REPLICAT again", "line 1 names the group already"},
  };
  ExpectRefused(LoadReplicat, cases);
}

TEST_F(LoadTest, RefusesAFileThatIsIncomplete) {
  EXPECT_THAT([] { Load(""); }, Invalid("does not name its group"));
  EXPECT_THAT([] { Load("TABLE a;\nEXTRACT e"); }, Invalid("before the EXTRACT"));
  EXPECT_THAT([] { Load("EXTRACT e\nTABLE a;"); }, Invalid("no EXTTRAIL"));
  EXPECT_THAT([] { Load("EXTRACT e\nEXTTRAIL aa"); }, Invalid("no TABLE"));
  EXPECT_THAT([] { Load("EXTRACT e\nEXTTRAIL aa\nTABLE a"); }, Invalid("semicolon"));
  EXPECT_THAT([] { LoadExtract("EXTTRAIL bb"); }, Invalid("2:10: error: no TABLE writes"));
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

// An example starts with a comment that names its file. They are written in order, into one home.
TEST_F(LoadTest, EveryExampleInTheManualLoads) {
  const std::string page = ReadWholeFile(TRAILGATE_DOCS "/parameters.md", 1'000'000);
  setenv("DW_PASSWORD", "x", 1);
  int groups = 0;
  for (std::size_t at = page.find("```"); at != std::string::npos;) {
    const std::size_t start = page.find('\n', at) + 1;
    const std::size_t end = page.find("```", start);
    const std::string example = page.substr(start, end - start);
    ASSERT_TRUE(example.starts_with("-- ")) << example;
    const std::filesystem::path file = example.substr(3, example.find('\n') - 3);
    CreateFolders("dirprm");
    ReplaceFileDurably(file, example);

    const FileFindings findings = InspectParameterFile(file, false);
    for (const std::vector<Error>& problems : {findings.errors, findings.unbuilt}) {
      EXPECT_TRUE(problems.empty()) << problems.front().what();
    }
    groups += findings.group ? 1 : 0;
    at = page.find("```", end + 3);
  }
  unsetenv("DW_PASSWORD");
  EXPECT_GE(groups, 4);
}

TEST(ParameterTableTest, NoNameIsDeclaredTwice) {
  for (const Parameter& parameter : AllParameters()) {
    EXPECT_EQ(FindParameter({TokenKind::kWord, std::string(parameter.name)}), &parameter)
        << parameter.name;
  }
}

TEST(ParameterTableTest, TheManualNamesEveryParameterThatIsAccepted) {
  const std::string page = ReadWholeFile(TRAILGATE_DOCS "/parameters.md", 1'000'000);
  for (const Parameter& parameter : AllParameters()) {
    const std::string name = '`' + std::string(parameter.name);
    const bool named =
        page.find(name + '`') != std::string::npos || page.find(name + ' ') != std::string::npos;
    EXPECT_TRUE(named || parameter.support == Support::kNotBuilt) << parameter.name;
  }
}

}  // namespace
}  // namespace trailgate
