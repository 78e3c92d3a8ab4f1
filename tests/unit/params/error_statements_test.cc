#include <algorithm>

#include "params/parameter_files.h"

namespace trailgate {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class ErrorStatementsTest : public ParameterFileTest {
 protected:
  static ErrorRule Rule(const std::string& written) {
    return LoadReplicat("REPERROR " + written).rules.at(0).error_rules.at(0);
  }

  static std::vector<std::string> ErrorsOf(const TableRule& rule) {
    std::vector<std::string> errors(rule.error_rules.size());
    std::ranges::transform(rule.error_rules, errors.begin(), &ErrorRule::error);
    return errors;
  }

  // Each rule's source, and the target of its exception map.
  static std::string Exceptions(const std::string& lines) {
    std::string text;
    for (const TableRule& rule : LoadReplicat(lines).rules) {
      if (rule.exception_map) {
        text += ToString(rule.source) + '>';
        text += ToString(rule.exception_map->target.value_or(TablePattern{})) + ' ';
      }
    }
    return text;
  }
};

TEST_F(ErrorStatementsTest, ReadsAnErrorInEverySpelling) {
  for (const char* const one : {"1", "-1", "ORA-00001", "ora-1", "0001", "00001", "'-1'"}) {
    EXPECT_EQ(Rule(std::string("(") + one + ", IGNORE)").error, "1") << one;
  }
  EXPECT_EQ(Rule("22p02, DISCARD").error, "22P02");
  EXPECT_EQ(Rule("('08006' ABEND)").error, "08006");
  EXPECT_EQ(Rule("(Default2,\n Discard)").error, "DEFAULT2");
  EXPECT_THAT(LoadReplicat("REPERROR (ORA-02291, DISCARD)").notes, ElementsAre());
  EXPECT_THAT(LoadReplicat("REPERROR (ORA-01653, DISCARD)").notes,
              ElementsAre(HasSubstr("by SQLSTATE")));
}

TEST_F(ErrorStatementsTest, ReadsEveryResponse) {
  using enum ErrorRule::Response;
  for (const auto& [word, response] : {std::pair("ABEND", kAbend),
                                       {"DISCARD", kDiscard},
                                       {"IGNORE", kIgnore},
                                       {"EXCEPTION", kException},
                                       {"RETRYOP", kRetryOperation},
                                       {"TRANSABORT", kTransactionAbort},
                                       {"TRANSDISCARD", kTransactionDiscard},
                                       {"TRANSEXCEPTION", kTransactionException}}) {
    EXPECT_EQ(Rule(std::string("DEFAULT ") + word).response, response);
  }
  const ErrorRule retry = Rule("(1403, TRANSABORT, MAXRETRIES 3, DELAYCSECS 25)");
  EXPECT_EQ(retry.most_retries, 3);
  EXPECT_EQ(retry.delay, Milliseconds(250));
  EXPECT_EQ(LoadReplicat("RETRYDELAY 5").retry_delay.count(), 5);
}

TEST_F(ErrorStatementsTest, AMapsOwnRulesComeBeforeThoseAboveIt) {
  const std::vector<TableRule> rules =
      LoadReplicat(
          "MAP a, TARGET a;\nREPERROR (DEFAULT, ABEND)\nREPERROR (1, DISCARD)\n"
          "MAP b, TARGET b,\nREPERROR (1403, IGNORE)\nREPERROR -1, IGNORE;\nMAP c, TARGET c;\n"
          "REPERROR RESET")
          .rules;

  ASSERT_EQ(rules.size(), 4);
  EXPECT_THAT(ErrorsOf(rules[0]), IsEmpty());
  EXPECT_THAT(ErrorsOf(rules[1]), ElementsAre("1", "1403", "DEFAULT"));
  EXPECT_EQ(rules[1].error_rules[0].response, ErrorRule::Response::kIgnore);
  EXPECT_EQ(rules[2].error_rules.at(0).response, ErrorRule::Response::kDiscard);
  EXPECT_THAT(ErrorsOf(rules[3]), IsEmpty());
}

TEST_F(ErrorStatementsTest, AMapsOwnCollisionSettingBeatsTheToggle) {
  const std::vector<TableRule> rules =
      LoadReplicat(
          "MAP a, TARGET a, HANDLECOLLISIONS;\nMAP b, TARGET b;\nHANDLECOLLISIONS\nOVERRIDEDUPS\n"
          "MAP c, TARGET c, NOHANDLECOLLISIONS;")
          .rules;

  EXPECT_TRUE(rules.at(0).toggles.handle_collisions);
  EXPECT_FALSE(rules.at(1).toggles.handle_collisions || rules.at(1).toggles.override_duplicates);
  EXPECT_FALSE(rules.at(2).toggles.handle_collisions);
  EXPECT_TRUE(rules.at(3).toggles.handle_collisions && rules.at(3).toggles.override_duplicates);
}

TEST_F(ErrorStatementsTest, AnExceptionMapInheritsTogglesButNotCollisionHandling) {
  for (const char* const lines :
       {"MAP a, TARGET b, NOTRIMSPACES, MAPEXCEPTION (TARGET x, INSERTALLRECORDS, COLMAP "
        "(USEDEFAULTS));",
        "MAP a, TARGET b;\nMAP A, TARGET x, EXCEPTIONSONLY, INSERTALLRECORDS;"}) {
    const std::vector<TableRule> rules =
        LoadReplicat(std::string("HANDLECOLLISIONS\nTRIMSPACES\nREPERROR 1 EXCEPTION\n") + lines)
            .rules;

    ASSERT_EQ(rules.size(), 2);
    ASSERT_NE(rules[0].exception_map, nullptr);
    const Toggles& toggles = rules[0].exception_map->toggles;
    EXPECT_TRUE(toggles.insert_all_records && !rules[0].toggles.insert_all_records);
    EXPECT_EQ(toggles.trim_spaces, true);
    EXPECT_FALSE(toggles.handle_collisions);
    EXPECT_THAT(rules[0].exception_map->error_rules, IsEmpty());
  }
}

TEST_F(ErrorStatementsTest, ExceptionsOnlyFindsItsMapWhereThatIsUnambiguous) {
  const std::string a = "MAP s.a, TARGET t.a;";
  const std::string b = "MAP s.b, TARGET t.b;";
  const std::string all = "MAP s.*, TARGET t.*;";
  const std::string for_a = "MAP s.a, TARGET xa, EXCEPTIONSONLY;";
  const std::string for_all = "MAP s.*, TARGET x, EXCEPTIONSONLY;";

  EXPECT_EQ(Exceptions(a + b + for_a), "s.a>xa ");
  EXPECT_EQ(Exceptions(for_a + b + a), "s.a>xa ");
  EXPECT_EQ(Exceptions(a + b + all + for_all + for_a), "s.a>xa s.b>x s.*>x ");
  EXPECT_EQ(Exceptions(all + for_a), "s.a>xa ");
  EXPECT_EQ(Exceptions(all + "MAP s.*, TARGET u.*;" + for_all), "s.*>x ");
  ExpectRefused(LoadReplicat, {{b + for_a, "directly below a MAP of s.a"},
                               {for_a + a + "MAP s.a, TARGET u.a;", "not clear which MAP"},
                               {"ALLOWDUPTARGETMAP\n" + all + for_a, "not clear which MAP"},
                               {all + for_a + for_a, "not clear which MAP"},
                               {a + for_a + for_a, "has an exception map already"}});
}

TEST_F(ErrorStatementsTest, ReadsTheDiscardFile) {
  const DiscardSettings named =
      LoadReplicat("DiscardFile ./dirrpt/r.dsc, Purge,\nMegabytes 2").discards;
  const DiscardSettings unnamed = LoadExtract("DISCARDFILE, APPEND, MAXBYTES 900").discards;

  EXPECT_EQ(named.path, "./dirrpt/r.dsc");
  EXPECT_TRUE(named.new_at_start);
  EXPECT_EQ(named.most_bytes, 2U << 20U);
  EXPECT_EQ(unnamed.path, "");
  EXPECT_EQ(unnamed.most_bytes, 900);
  EXPECT_FALSE(LoadReplicat("NODISCARDFILE").discards.enabled);
}

TEST_F(ErrorStatementsTest, RefusesWhatIsMalformed) {
  const Mistakes mistakes = {
      {"REPERROR (DEFALT, ABEND)", "does not name an error"},
      {"REPERROR (ABEND)", "does not name an error"},
      {"REPERROR (1, DISCRD)", "write DISCARD"},
      {"REPERROR (1, IGNORE, MAXRETRIES 2)", "only RETRYOP and TRANSABORT"},
      {"DISCARDFILE a.dsc,\nGETTRUNCATS", "3:1: error: unknown option"},
      {"MAP a, TARGET b, MAPEXCEPTION (INSERTALLRECORDS);", "exception map has no TARGET"},
      {"MAP a, TARGET b, MAPEXCEPTION (TARGET x, MAPEXCEPTION (TARGET y));", "in an exception map"},
      {"MAP a, TARGET x, EXCEPTIONSONLY, EVENTACTIONS (LOG);", "in an exception map"},
      {"MAP *, TARGET *, EVENTACTIONS (LOG);\nMAP a, TARGET x, EXCEPTIONSONLY;",
       "not clear which MAP"},
      {"MAP a, TARGET x, EXCEPTIONSONLY, REPERROR (1, IGNORE);", "in an exception map"},
  };
  ExpectRefused(LoadReplicat, mistakes);
  ExpectRefused(LoadExtract, {{"TABLE a, REPERROR (1, IGNORE);", "no meaning in TABLE"}});
}

}  // namespace
}  // namespace trailgate
