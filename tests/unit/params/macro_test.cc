#include <fmt/core.h>

#include "params/parameter_files.h"

namespace trailgate {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class MacroTest : public ParameterFileTest {
 protected:
  static std::string FirstTarget(const std::string& lines) {
    return ToString(LoadReplicat(lines).rules.at(0).target.value_or(TablePattern{}));
  }

  static auto Invalid(const std::string& text) { return FailsWith(ErrorCode::kInvalidInput, text); }
};

TEST_F(MacroTest, PutsArgumentsInsideNamesAndPassesLists) {
  const GroupSettings settings = LoadReplicat(
      "Macro #copy\nParams (#tab, #keys)\nBegin -- it's here: END;\n"
      "MAP shop.#TAB, TARGET dw.x_#tab_old, KEYCOLS (#keys), COLMAP (c = '#tab END;');\nEnd;\n"
      "#COPY (lines, {order_id, line_no})");

  const TableRule& rule = settings.rules.at(0);
  EXPECT_EQ(ToString(rule.source), "shop.lines");
  EXPECT_EQ(ToString(rule.target.value_or(TablePattern{})), "dw.x_lines_old");
  EXPECT_THAT(rule.key_columns, ElementsAre(Name{"order_id"}, Name{"line_no"}));
  EXPECT_EQ(rule.column_map.value_or(ColumnMap{}).assignments.at(0).value.text, "#tab END;");
}

TEST_F(MacroTest, CallsNestInBodiesAndInArguments) {
  EXPECT_EQ(FirstTarget("MACRO #s BEGIN\ndw -- schema\nEND;\n"
                        "MACRO #to PARAMS (#t) BEGIN TARGET #s().#t END;\n"
                        "MAP a, #to(#s());"),
            "dw.dw");
}

TEST_F(MacroTest, AnotherMarkerLeavesTheHashSignAlone) {
  EXPECT_EQ(FirstTarget("MACROCHAR $\nMACRO $m PARAMS ($t) BEGIN MAP a, TARGET #b.$t; END;\n$m(c)"),
            "#b.c");
}

TEST_F(MacroTest, VariablesInABodyAreReadAtTheCall) {
  EXPECT_EQ(FirstTarget("MACRO #m BEGIN MAP a, TARGET ${TG_T}; END;\nSETENV (TG_T=late)\n#m()"),
            "late");
}

TEST_F(MacroTest, AnErrorNamesBothTheDefinitionAndTheCall) {
  const std::string library =
      "MACRO #in PARAMS (#n) BEGIN\nGROUPTRANSOPS #n extra\nEND;\nMACRO #out BEGIN #in(1) END;\n";

  EXPECT_THAT([&] { LoadReplicat(library + "#out()"); },
              AllOf(Invalid("g.prm:3:18: error"), Invalid("in macro #in, called at g.prm:5:18\n"
                                                          "  in macro #out, called at g.prm:6:1")));
  EXPECT_THAT([&] { LoadReplicat(library + "#in(many)"); },
              AllOf(Invalid("g.prm:6:5: error"), Invalid("macro #in, defined at g.prm:2:1")));
}

TEST_F(MacroTest, APlaceThatIsKeptForRunTimeNamesTheCall) {
  const GroupSettings settings = LoadReplicat("MACRO #m BEGIN MAP a, TARGET b; END;\n#m()");

  EXPECT_THAT(Error(ErrorCode::kNotFound, "x", "y", settings.rules.at(0).source.where).what(),
              HasSubstr("g.prm:2:20: error: x\n  in macro #m, called at g.prm:3:1"));
}

TEST_F(MacroTest, RefusesMalformedDefinitionsAndCalls) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"MACRO #copy BEGIN END;\n#cpy()", "write #copy"},
      {"MACRO #m PARAMS (#a) BEGIN END;\n#m(1, 2)", "takes 1 argument(s), but is given 2"},
      {"MACRO #m PARAMS (#a) BEGIN END;\n#m(1", "never closed"},
      {"MACRO #m BEGIN END;\nMACRO #M BEGIN END;", "defined at g.prm:2:1 already"},
      {"MACRO #m PARAMS (#a, #a) BEGIN END;", "listed twice"},
      {"MACRO ##m BEGIN END;", "the name of a macro"},
      {"MACRO #m BEGIN", "end it with END;"},
      {"MACRO #m BEGIN END;\nMACROCHAR $", "comes after"},
  };
  for (const auto& mistake : cases) {
    EXPECT_THAT([&] { LoadReplicat(mistake.first); }, Invalid(mistake.second));
  }
}

TEST_F(MacroTest, RefusesMacrosThatNeverEnd) {
  for (const char* const lines :
       {"MACRO #m BEGIN #m() #m() END;\n#m()", "MACRO #m PARAMS (#f) BEGIN #f(#f) END;\n#m(#m)"}) {
    EXPECT_THAT([&] { LoadReplicat(lines); }, Invalid("nested more than 100 deep"));
  }
}

TEST_F(MacroTest, RefusesTextThatKeepsDoubling) {
  std::string macros = "MACRO #m0 BEGIN END;\n";
  std::string variables = "SETENV (TG_A=x)\n";
  for (int i = 1; i <= 50; ++i) {
    macros += fmt::format("MACRO #m{0} BEGIN #m{1}() #m{1}() END;\n", i, i - 1);
    variables += "SETENV (TG_A=${TG_A}${TG_A})\n";
  }

  EXPECT_THAT([&] { LoadReplicat(macros + "#m50()"); }, Invalid("add more than"));
  EXPECT_THAT([&] { LoadReplicat(variables); }, Invalid("add more than"));
}

TEST_F(MacroTest, LoadsTenThousandCalls) {
  std::string lines = "MACRO #m PARAMS (#t) BEGIN MAP a.#t, TARGET b.#t, COLMAP (c = d); END;\n";
  for (int i = 0; i < 10'000; ++i) {
    lines += fmt::format("#m(t{})\n", i);
  }

  EXPECT_EQ(LoadReplicat(lines).rules.size(), 10'001);
}

TEST_F(MacroTest, ListsIncludedFilesUnlessToldNotTo) {
  ReplaceFileDurably("lib.mac", "MACRO #m BEGIN MAP a, TARGET hidden; END;");
  ReplaceFileDurably("more.oby", "GROUPTRANSOPS 7");

  const GroupSettings settings = LoadReplicat("NOLIST\nINCLUDE lib.mac\nLIST\nOBEY more.oby\n#m()");

  EXPECT_EQ(settings.group_operations, 7);
  EXPECT_EQ(settings.rules.size(), 2);
  EXPECT_THAT(settings.listing, HasSubstr("NOLIST\nLIST\nOBEY more.oby\nGROUPTRANSOPS 7\n#m()\n"));
}

TEST_F(MacroTest, RefusesAnIncludeThatIsMissingOrCircular) {
  ReplaceFileDurably("a", "INCLUDE ./g.prm");

  EXPECT_THAT([] { LoadReplicat("INCLUDE a"); }, Invalid("a:1:9: error: ./g.prm is being read"));
  EXPECT_THAT([] { LoadReplicat("INCLUDE b"); }, FailsWith(ErrorCode::kNotFound, "g.prm:2:9"));
}

TEST_F(MacroTest, TracesExpansionsOnRequest) {
  EXPECT_THAT(
      LoadReplicat("MACRO #m PARAMS (#n) BEGIN MAXTRANSOPS #n END;\n#m(1)\nCMDTRACE ON\n#m(2)")
          .notes,
      ElementsAre("g.prm:5:1: #m expands to: MAXTRANSOPS 2"));
}

TEST_F(MacroTest, APasswordThatIsAnArgumentStaysHidden) {
  const GroupSettings settings = LoadReplicat(
      "CMDTRACE ON\nMACRO #login PARAMS (#p) BEGIN USERID c##gg, PASSWORD #p END;\n#login(hunter)");

  EXPECT_EQ(settings.database.user, "c##gg");
  EXPECT_EQ(settings.database.password, "hunter");
  EXPECT_THAT(settings.listing + settings.notes.at(0), Not(HasSubstr("hunter")));
}

}  // namespace
}  // namespace trailgate
