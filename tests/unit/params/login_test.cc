#include "params/parameter_files.h"

namespace trailgate {
namespace {

using testing::HasSubstr;
using testing::Not;

class LoginTest : public ParameterFileTest {
 protected:
  static GroupSettings LoadLogin(const std::string& lines) {
    return Load("EXTRACT e\n" + lines + "\nEXTTRAIL aa\nTABLE t;");
  }

  static std::string Resolved(const std::string& lines) {
    const DatabaseAddress address = LoadLogin(lines).database;
    return address.url + '|' + address.user + '|' + address.password;
  }

  // All that an operator would see of this file: its error, or its part of the report.
  static std::string Shown(const std::string& lines) {
    try {
      const GroupSettings settings = LoadLogin(lines);
      return settings.listing + testing::PrintToString(settings.notes) +
             Describe(settings.database);
    } catch (const Error& error) {
      return error.what();
    }
  }
};

TEST_F(LoginTest, TakesUserAndPasswordOnOneLineOrSeveral) {
  const std::string expected = "postgres://127.0.0.1/a|gg|p\\x#1";
  EXPECT_EQ(Resolved("SOURCEDB postgres://127.0.0.1/a USERID gg, PASSWORD p\\x#1"), expected);
  EXPECT_EQ(Resolved("USERID gg\nPASSWORD 'p\\x#1'\nSOURCEDB \"postgres://127.0.0.1/a\""),
            expected);
}

TEST_F(LoginTest, TurnsGoldenGatesFormsIntoUrls) {
  EXPECT_EQ(Resolved("SOURCEDB shop@127.0.0.1:5433"), "postgresql://127.0.0.1:5433/shop||");
  EXPECT_EQ(Resolved("SOURCEDB shop@127.0.0.1:3306"), "mysql://127.0.0.1:3306/shop||");
  EXPECT_EQ(Resolved("SOURCEDB 'my db@[::1]'"), "postgresql://[::1]/my%20db||");
  EXPECT_EQ(Resolved("USERID gg@127.0.0.1:5433/shop"), "postgresql://127.0.0.1:5433/shop|gg|");
  EXPECT_EQ(Resolved("SOURCEDB SQLite:a--b.db USERID gg@corp"), "sqlite:a--b.db|gg@corp|");
}

TEST_F(LoginTest, FindsADataSourceInOdbcIni) {
  ReplaceFileDurably("odbc.ini",
                     "\uFEFF[Shop]\r\n;Database=old\r\nDatabase = shop\r\nHostName=127.0.0.1\r\n"
                     "PortNumber=5433\r\nLogonID=gg\r\nPassword=a;b\r\n[next]\r\nSSLMode=require");
  ReplaceFileDurably("other.ini", "[shop]\nServername=/tmp\nDatabase=b\nSSLMode=disable");

  EXPECT_EQ(Resolved("SOURCEDB shop"), "postgresql://127.0.0.1:5433/shop|gg|a;b");
  EXPECT_EQ(Resolved("USERID u@shop PASSWORD p"), "postgresql://127.0.0.1:5433/shop|u|p");
  EXPECT_EQ(Resolved("SETENV (ODBCINI=other.ini)\nSOURCEDB shop"),
            "postgresql://%2Ftmp/b?sslmode=disable||");
  EXPECT_THAT([] { Resolved("SOURCEDB tg_absent"); },
              FailsWith(ErrorCode::kNotFound, "[tg_absent]"));
}

TEST_F(LoginTest, FallsBackToOracleSidAndThenToGlobals) {
  ReplaceFileDurably("odbc.ini", "[orcl]\nDatabase=by_sid");
  ReplaceFileDurably("GLOBALS", "SOURCEDB sqlite:source\nTARGETDB sqlite:target");

  EXPECT_EQ(Resolved("SETENV (ORACLE_SID=orcl)\nUSERID u"), "postgresql:///by_sid|u|");
  EXPECT_EQ(Resolved("USERID u, PASSWORD p"), "sqlite:source|u|p");
  EXPECT_EQ(Load("REPLICAT r\nMAP a, TARGET b;").database.url, "sqlite:target");
}

TEST_F(LoginTest, RefusesALoginThatIsAmbiguousOrMalformed) {
  for (const char* const lines :
       {"SOURCEDB sqlite:a\nSOURCEDB sqlite:b", "SOURCEDB sqlite:a USERID u@127.0.0.1/b",
        "SOURCEDB a@127.0.0.1:70000", "SOURCEDB", "SOURCEDB sqlite:a PASSWORD -- later",
        "SOURCEDB postgresql://u:a/b@127.0.0.1/d", "SOURCEDB postgresql://u:a@b@127.0.0.1/d",
        "SOURCEDB postgresql://u:5%@127.0.0.1/d"}) {
    EXPECT_THAT([&] { Resolved(lines); }, FailsWith(ErrorCode::kInvalidInput, "g.prm:")) << lines;
  }
  EXPECT_NO_THROW(Resolved("SOURCEDB postgresql://127.0.0.1:5432/d?user=gg@corp"));
}

TEST_F(LoginTest, LeavesAnAliasAndAnEncryptedPasswordForTheHome) {
  const DatabaseAddress aliased = LoadLogin("UserIdAlias gg-src Domain eu.1").database;
  EXPECT_EQ(aliased.alias, "gg-src");
  EXPECT_EQ(aliased.alias_domain, "eu.1");
  EXPECT_EQ(LoadLogin("SOURCEDB USERIDALIAS a").database.alias, "a");
  const std::string login = "SOURCEDB sqlite:a USERID u, PASSWORD TG1AB";
  EXPECT_EQ(LoadLogin(login + ", AES128, ENCRYPTKEY k-1").database.password_key, "k-1");
  EXPECT_EQ(LoadLogin(login + " BLOWFISH").database.password_key, "DEFAULT");
  ExpectRefused(LoadLogin, {{"USERIDALIAS a\nUSERID u", "cannot be combined"},
                            {login + " ENCRYPTKEY ../k", "no key can have this name"}});
}

TEST_F(LoginTest, AFilesOwnLoginReplacesThatOfGlobals) {
  ReplaceFileDurably("GLOBALS", "SOURCEDB sqlite:a USERIDALIAS shared");
  EXPECT_EQ(LoadLogin("").database.alias, "shared");
  EXPECT_EQ(LoadLogin("USERID u").database.alias, "");

  ReplaceFileDurably("GLOBALS", "SOURCEDB sqlite:a USERID g PASSWORD TG1AB ENCRYPTKEY k");
  EXPECT_EQ(LoadLogin("USERID u PASSWORD p").database.password_key, "");
  EXPECT_EQ(Resolved("USERIDALIAS a"), "sqlite:a||");
}

TEST_F(LoginTest, AnExtractLacksADatabaseOnlyOnceItNeedsOne) {
  const GroupSettings unnamed = LoadLogin("");
  const GroupSettings by_sid = LoadLogin("SETENV (ORACLE_SID = tg_absent)\nUSERID u");

  EXPECT_THAT([&] { return RequireDatabase(unnamed); }, Invalid("add SOURCEDB"));
  EXPECT_THAT([&] { return RequireDatabase(by_sid); },
              FailsWith(ErrorCode::kNotFound, "tg_absent"));
}

TEST_F(LoginTest, NeverShowsAPassword) {
  for (const char* const lines : {
           "SOURCEDB sqlite:a USERID u, PASSWORD hunter",
           "SOURCEDB sqlite:a USERID u, PASSWORD two hunter",
           "SOURCEDB sqlite:a USERID u, PASSWORD two,hunter",
           "SOURCEDB sqlite:a USERID u, PASSWORD two; hunter",
           "SOURCEDB sqlite:a USERID u, PASSWORD 'hunter",
           "SOURCEDB sqlite:a USERID u, PASSWORD=hunter",
           "SOURCEDB sqlite:a USERID u, PASSWORD ?hunter",
           "SOURCEDB sqlite:a USERID u, PASWORD hunter",
           "SOURCEDB sqlite:a USERID u hunter",
           "SOURCEDB sqlite:a -- USERID u, PASSWORD hunter",
           "SOURCEDB sqlite:a\nTRANLOGOPTIONS ASMUSER u, ASMPASSWORD hunter",
           "SOURCEDB sqlite:a\nSETENV (PGPASSWORD = hunter)\nGETENV (PGPASSWORD)",
           "SOURCEDB sqlite:a\nSETENV ('P=hunter')\nPASSWORD ?P",
           "SETENV (PGPASSWORD hunter)",
           "USERID u/hunter@127.0.0.1/d",
           "SOURCEDB sqlite:a -- USERID u/hunter@orcl",
           "SOURCEDB sqlite:a\nFETCHUSERID u/hunter@orcl",
           "SOURCEDB sqlite:a USERID u, PASSWORD hunter, AES256, ENCRYPTKEY k",
           "SOURCEDB sqlite:a USERIDALIAS a hunter",
           "SOURCEDB sqlite:a\nSQLEXEC \"alter role u\n  password 'hunter'\"",
           "SOURCEDB sqlite:a\nSQLEXEC 'select 1\nUSERID u, PASSWORD 'hunter'",
           "SOURCEDB postgresql://u:hunter@127.0.0.1/d",
           "SOURCEDB 'postgresql://u:hunter@127.0.0.1/d'",
           "SOURCEDB postgresql://u:two hunter@127.0.0.1/d",
           "SOURCEDB postgresql://127.0.0.1:5432/d?password=hunter",
           "SOURCEDB postgresql:/u:hunter@127.0.0.1/d",
           "SOURCEDB u:hunter@127.0.0.1/d",
           "SOURCEDB 'host=127.0.0.1 password=hunter'",
           "postgresql://u:hunter@127.0.0.1/d",
           "TABLE t\npostgresql://u:hunter@127.0.0.1/d;",
       }) {
    EXPECT_THAT(Shown(lines), Not(HasSubstr("hunter"))) << lines;
  }
}

}  // namespace
}  // namespace trailgate
