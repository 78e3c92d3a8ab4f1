#include "params/manager_settings.h"
#include "params/parameter_files.h"

namespace trailgate {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Pair;

using std::chrono::hours;
using std::chrono::minutes;
using std::chrono::seconds;

class ManagerStatementsTest : public ParameterFileTest {
 protected:
  static ManagerSettings LoadManager(const std::string& text) {
    ReplaceFileDurably("mgr.prm", text);
    return LoadManagerSettings("mgr.prm");
  }
};

TEST_F(ManagerStatementsTest, ListensOnLoopbackUnlessToldOtherwise) {
  EXPECT_EQ(LoadManagerSettings("absent.prm").listen_address, "127.0.0.1");
  EXPECT_EQ(LoadManager("PORT 7810").listen_address, "127.0.0.1");
  EXPECT_EQ(LoadManager("port 7810").port, 7810);
  EXPECT_EQ(LoadManager("LISTENADDRESS [::1]").listen_address, "::1");
}

TEST_F(ManagerStatementsTest, ReadsWhichGroupsToStartAndRestart) {
  const ManagerSettings settings = LoadManager(
      "AUTOSTART ER *\nAutoStart Extract e*, UnlessStopped\n"
      "AUTORESTART REPLICAT r?, RETRIES 0,\n  WAITSECONDS 3, RESETMINUTES 5\nAUTORESTART ER *");

  ASSERT_EQ(settings.autostart.size(), 2);
  EXPECT_EQ(settings.autostart[0].groups.kind, std::nullopt);
  EXPECT_EQ(settings.autostart[1].groups.kind, GroupKind::kExtract);
  EXPECT_EQ(settings.autostart[1].groups.name, "E*");
  EXPECT_FALSE(settings.autostart[0].unless_stopped);
  EXPECT_TRUE(settings.autostart[1].unless_stopped);
  ASSERT_EQ(settings.autorestart.size(), 2);
  EXPECT_EQ(settings.autorestart[0].retries, 0);
  EXPECT_EQ(settings.autorestart[0].wait, seconds(3));
  EXPECT_EQ(settings.autorestart[0].reset, minutes(5));
  EXPECT_EQ(settings.autorestart[1].retries, 2);
}

TEST_F(ManagerStatementsTest, ReadsWhatToPurge) {
  const std::vector<PurgeRule> rules =
      LoadManager(
          "PURGEOLDEXTRACTS ./dirdat/aa*,\nUSECHECKPOINTS, MINKEEPDAYS 2, FREQUENCYHOURS 1\n"
          "PURGEOLDEXTRACTS dirdat/* NOUSECHECKPOINTS MINKEEPFILES 4")
          .purge;

  ASSERT_EQ(rules.size(), 2);
  EXPECT_EQ(rules[0].trails, "./dirdat/aa*");
  EXPECT_EQ(rules[0].keep_for, hours(48));
  EXPECT_EQ(rules[0].every, hours(1));
  EXPECT_TRUE(rules[0].use_checkpoints && !rules[1].use_checkpoints);
  EXPECT_EQ(rules[1].keep_files, 4);
}

TEST_F(ManagerStatementsTest, AGroupsFileSaysWherePurgingBelongs) {
  EXPECT_EQ(LoadReplicat("PURGEOLDEXTRACTS").purge.at(0).trails, "");
  EXPECT_EQ(LoadReplicat("PURGEOLDEXTRACTS MINKEEPFILES 3").purge.at(0).keep_files, 3);
}

TEST_F(ManagerStatementsTest, TriesAccessRulesByPriorityAndThenInOrder) {
  const std::vector<AccessRule> rules =
      LoadManager(
          "ACCESSRULE, PROG *, IPADDR *, DENY\nACCESSRULE PROG mgr ALLOW\n"
          "ACCESSRULE, PROG Server, IPADDR 127.0.*, PRI 1, ALLOW")
          .access_rules;

  const auto program = [](const char* name) { return Field(&AccessRule::program, name); };
  ASSERT_THAT(rules, ElementsAre(program("SERVER"), program("*"), program("MGR")));
  EXPECT_EQ(rules[0].address, "127.0.*");
  EXPECT_TRUE(rules[0].allow && !rules[1].allow);
}

TEST_F(ManagerStatementsTest, ReadsTimesInTheirUnits) {
  const ManagerSettings settings = LoadManager(
      "CHECKMINUTES 2\nBOOTDELAYMINUTES 1\nLAGREPORTHOURS 1\nLAGINFOMINUTES 0\nLAGCRITICALSECONDS "
      "45\n"
      "UPREPORTHOURS 2\nDOWNREPORTMINUTES 15\nDOWNCRITICAL\nDYNAMICPORTLIST 7810-7820, 7830\n"
      "SETENV (A = 'b')");

  EXPECT_EQ(settings.check_every, minutes(2));
  EXPECT_EQ(settings.boot_delay, minutes(1));
  EXPECT_EQ(settings.lag_report_every, hours(1));
  EXPECT_EQ(settings.lag_info, seconds(0));
  EXPECT_EQ(settings.lag_critical, seconds(45));
  EXPECT_EQ(settings.up_report_every, hours(2));
  EXPECT_EQ(settings.down_report_every, minutes(15));
  EXPECT_TRUE(settings.down_critical);
  EXPECT_THAT(settings.notes, ElementsAre(HasSubstr("DYNAMICPORTLIST has no effect")));
  EXPECT_THAT(settings.environment, ElementsAre(Pair("A", "b")));
}

TEST_F(ManagerStatementsTest, RefusesWhatIsMalformed) {
  const Mistakes mistakes = {
      {"PORT 0", "from 1 to 65535"},
      {"LISTENADDRESS everywhere", "not an IP address"},
      {"ACCESSRULE PROG *", "end it with ALLOW or DENY"},
      {"ACCESSRULE IPADDR 127.0.0.0/8 DENY", "netmask"},
      {"AUTOSTART e1", "write ER *"},
      {"AUTORESTART ER *, RETRY 3", "unknown option"},
      {"PURGEOLDEXTRACTS USECHECKPOINTS", "a trail's path"},
      {"CHECKMINUTES 0", "from 1 to"},
      {"TABLE t;", "no meaning in Manager's file"},
  };
  for (const auto& mistake : mistakes) {
    EXPECT_THAT([&] { LoadManager(mistake.first); }, Invalid(mistake.second)) << mistake.first;
  }
}

}  // namespace
}  // namespace trailgate
