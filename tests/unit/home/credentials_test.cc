#include "home/credentials.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "home/credential_store.h"
#include "home/keys.h"
#include "params/parameter_files.h"

namespace trailgate {
namespace {

using testing::HasSubstr;
using testing::Not;

class CredentialsTest : public ParameterFileTest {
 protected:
  static void Store(const std::string& alias, const std::string& user,
                    std::string_view domain = kDefaultDomain) {
    ChangeCredentials([&](std::vector<Credential>& stored) {
      stored.push_back({std::string(domain), alias, user, "hunter"});
    });
  }

  static std::string Opened(const std::string& login) {
    const DatabaseAddress address =
        WithCredentials(Load("REPLICAT r\n" + login + "\nMAP a, TARGET b;")).database;
    return address.url + '|' + address.user + '|' + address.password;
  }

  static std::string Decrypted(const std::string& text, const std::string& key) {
    return WithCredentials(DatabaseAddress{.password = text, .password_key = key}).password;
  }
};

TEST_F(CredentialsTest, AnAliasGivesTheDatabaseThatTheFileLeavesOut) {
  ReplaceFileDurably("GLOBALS", "TARGETDB sqlite:global");
  ReplaceFileDurably("my.ini", "[orcl]\nDatabase=by_name");
  Store("whole", "u@127.0.0.1:5432/shop");
  Store("named", "u@orcl");
  Store("bare", "u");
  Store("mail", "u@corp");
  Store("bare", "v", "eu");

  EXPECT_EQ(Opened("USERIDALIAS Whole"), "postgresql://127.0.0.1:5432/shop|u|hunter");
  EXPECT_EQ(Opened("SETENV (ORACLE_SID=tg_absent)\nUSERIDALIAS whole"),
            "postgresql://127.0.0.1:5432/shop|u|hunter");
  EXPECT_EQ(Opened("SETENV (ODBCINI=my.ini)\nUSERIDALIAS named"), "postgresql:///by_name|u|hunter");
  EXPECT_EQ(Opened("USERIDALIAS bare"), "sqlite:global|u|hunter");
  EXPECT_EQ(Opened("USERIDALIAS bare DOMAIN EU"), "sqlite:global|v|hunter");
  EXPECT_EQ(Opened("TARGETDB sqlite:own USERIDALIAS whole"), "sqlite:own|u|hunter");
  EXPECT_EQ(Opened("TARGETDB sqlite:own USERIDALIAS mail"), "sqlite:own|u@corp|hunter");
}

TEST_F(CredentialsTest, PlacesWhatIsMissingAtTheLogin) {
  const ErrorCode missing = ErrorCode::kNotFound;
  EXPECT_THAT([] { Opened("USERIDALIAS a"); },
              FailsWith(missing, "g.prm:2:13: error: this home has no"));
  Store("a", "u");
  EXPECT_THAT([] { Opened("USERIDALIAS a DOMAIN d"); },
              FailsWith(missing, "no alias a in domain d"));
  EXPECT_THAT([] { Opened("USERIDALIAS a"); }, FailsWith(missing, "names a database"));
}

TEST_F(CredentialsTest, AnExtractMissesItsAliasOnlyOnceItNeedsADatabase) {
  const GroupSettings settings = WithCredentials(LoadExtract("USERIDALIAS absent"));

  EXPECT_THAT([&] { return RequireDatabase(settings); }, FailsWith(ErrorCode::kNotFound, "store"));
}

TEST_F(CredentialsTest, TheStoreOpensOnlyWithItsOwnKey) {
  Store("alias1", "u");
  const std::string stored = ReadWholeFile("dircrd/credentials", 10'000);
  EXPECT_THAT(stored, Not(testing::AnyOf(HasSubstr("hunter"), HasSubstr(ToHex("hunter")))));

  std::filesystem::remove("dircrd/local.key");
  EXPECT_THAT([] { Store("b", "u"); }, FailsWith(ErrorCode::kNotFound, "local.key"));
  AddLocalKeyIfAbsent();
  EXPECT_THAT([] { Store("b", "u"); }, FailsWith(ErrorCode::kDamaged, "DELETE CREDENTIALSTORE"));
  EXPECT_EQ(ReadWholeFile("dircrd/credentials", 10'000), stored);
}

TEST_F(CredentialsTest, AnEncryptedPasswordOpensOnlyUnalteredAndWithItsKey) {
  AddKey("k");
  std::string text = EncryptPassword("hunter é", "k");

  EXPECT_EQ(Decrypted(LowerCase(text), "K"), "hunter é");
  EXPECT_EQ(Decrypted(EncryptPassword(std::string(32, 'x'), "DEFAULT"), "default"),
            std::string(32, 'x'));
  EXPECT_EQ(EncryptPassword("x", "k").size(), text.size());
  EXPECT_THAT([&] { Decrypted(text, "DEFAULT"); }, Invalid("not encrypted with this home's key"));
  text.back() = text.back() == '0' ? '1' : '0';
  EXPECT_THAT([&] { Decrypted(text, "k"); }, Invalid("or was altered"));
  EXPECT_THAT([] { Decrypted("AACAAAAAAAAAAAG", "k"); }, Invalid("not encrypted by Trailgate"));
}

}  // namespace
}  // namespace trailgate
