#include "params/parameter_files.h"

namespace trailgate {
namespace {

using testing::Contains;
using testing::HasSubstr;

class TrailStatementsTest : public ParameterFileTest {
 protected:
  static GroupSettings LoadPump(const std::string& lines) { return Load("EXTRACT p\n" + lines); }
  static RemoteHost Host(const std::string& line) {
    return LoadPump(line + "\nRMTTRAIL aa\nTABLE t;").trails.at(0).remote.value_or(RemoteHost{});
  }
};

TEST_F(TrailStatementsTest, ReadsARemoteHost) {
  const RemoteHost host = Host(
      "RmtHost 127.0.0.1, MgrPort 7810,\n Compress, CompressThreshold 0, Encrypt AES256 KeyName k,"
      " TcpBufSize 1000000\nRMTHOSTOPTIONS TIMEOUT 5");

  EXPECT_EQ(host.host, "127.0.0.1");
  EXPECT_EQ(host.port, 7810);
  EXPECT_TRUE(host.compress);
  EXPECT_EQ(host.timeout.count(), 5);
  EXPECT_EQ(Host("RMTHOST ::1").host, "::1");
  EXPECT_EQ(Host("RMTHOST [::1] MGRPORT 1").host, "::1");
  EXPECT_EQ(Host("RMTHOST 'localhost',").port, 7809);
}

TEST_F(TrailStatementsTest, OnePathInSeveralHomesIsSeveralTrails) {
  const GroupSettings settings = LoadPump(
      "RMTHOST 127.0.0.1\nRMTTRAIL ./dirdat/aa\nTABLE a;\nEXTTRAIL ./dirdat/aa\nTABLE b;\n"
      "RMTHOST 127.0.0.1, MGRPORT 7810\nRMTTRAIL dirdat/aa\nTABLE c;\n"
      "RMTHOST 127.0.0.1\nRMTTRAIL dirdat/aa\nTABLE d;");

  ASSERT_EQ(settings.trails.size(), 3);
  EXPECT_FALSE(settings.trails[1].remote);
  EXPECT_EQ(settings.rules.at(2).trail, 2);
  EXPECT_EQ(settings.rules.at(3).trail, 0);
}

TEST_F(TrailStatementsTest, EncryptionGovernsTheTrailsBelowIt) {
  const GroupSettings settings = LoadPump(
      "ENCRYPTTRAIL\nEXTTRAIL aa\nTABLE t;\nEncryptTrail AES128 KeyName k1\nEXTTRAIL bb\nTABLE t;\n"
      "NOENCRYPTTRAIL\nEXTTRAIL cc\nTABLE t;");

  EXPECT_EQ(settings.trails.at(0).encryption_key, "");
  EXPECT_EQ(settings.trails.at(1).encryption_key, "k1");
  EXPECT_EQ(settings.trails.at(2).encryption_key, std::nullopt);
  EXPECT_THAT(settings.notes, Contains(HasSubstr("always encrypted with AES-256-GCM")));
}

TEST_F(TrailStatementsTest, PassThroughGivesWayToAToggleThatDropsOperations) {
  const std::vector<TableRule> rules =
      LoadPump(
          "PASSTHRU\nEXTTRAIL aa\nTABLE a;\nIGNOREDELETES\nTABLE b;\nGETDELETES\nNOPASSTHRU\n"
          "TABLE c, WHERE (x = 1);")
          .rules;

  EXPECT_TRUE(rules.at(0).toggles.pass_through);
  EXPECT_FALSE(rules.at(1).toggles.pass_through);
  EXPECT_FALSE(rules.at(2).toggles.pass_through);
}

TEST_F(TrailStatementsTest, PassThroughRefusesWhatWouldReadTheChanges) {
  for (const std::string option :
       {"TARGET b", "WHERE (x = 1)", "FILTER (x)", "COLS (x)", "COLSEXCEPT (x)", "TOKENS (t = 1)",
        "SQLEXEC (SPNAME p)", "EVENTACTIONS (LOG)"}) {
    ExpectRefused(LoadPump,
                  {{"PASSTHRU\nEXTTRAIL aa\nTABLE a, " + option + ";", "put NOPASSTHRU"}});
  }
}

TEST_F(TrailStatementsTest, RefusesWhatIsMalformed) {
  const Mistakes mistakes = {
      {"RMTTRAIL aa\nTABLE t;", "no RMTHOST above"},
      {"RMTHOST 127.0.0.1:7809", "write RMTHOST host, MGRPORT port"},
      {"RMTHOST 127.0.0.1, MGRPORT 65536", "from 1 to 65535"},
      {"RMTHOST 127.0.0.1, COMPRES", "write COMPRESS"},
      {"EXTTRAIL aa\nENCRYPTTRAIL\nTABLE t;",
       "3:1: error: this ENCRYPTTRAIL would encrypt no trail"},
      {"EXTTRAIL aa\nTABLE t;\nENCRYPTTRAIL\nEXTTRAIL aa", "with another encryption"},
  };
  ExpectRefused(LoadPump, mistakes);
}

}  // namespace
}  // namespace trailgate
