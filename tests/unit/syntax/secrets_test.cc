#include "syntax/secrets.h"

#include <gmock/gmock.h>

#include "syntax/lexer.h"

namespace trailgate {
namespace {

TEST(SecretsTest, MasksThePasswordOfEveryCommandThatHasOne) {
  for (const char* const command : {
           "DBLOGIN USERID u, password hunter",
           "dblogin userid u/hunter@orcl",
           "DBLOGIN SOURCEDB postgresql://u:hunter@127.0.0.1/d",
           "ENCRYPT PASSWORD\thunter ENCRYPTKEY k",
           "ALTER CREDENTIALSTORE ADD USER u PASSWORD 'a hunter' ALIAS a",
           "alter credentialstore add user u:hunter@127.0.0.1/d",
       }) {
    EXPECT_THAT(MaskSecrets(command), testing::Not(testing::HasSubstr("hunter")));
  }
}

TEST(SecretsTest, SqlThatWasLeftOpenDoesNotUncoverALaterPassword) {
  const Variables variables;
  Lexer lexer("SQLEXEC 'select 1\nUSERID u, PASSWORD 'hunter'", {}, variables);
  for (int token = 0; token < 3; ++token) {
    static_cast<void>(lexer.Next());
  }

  EXPECT_EQ(lexer.TakeListing(), "SQLEXEC 'select 1\nUSERID u, PASSWORD ****************");
}

TEST(SecretsTest, LeavesOtherTextAlone) {
  for (const char* const text : {"DBLOGIN USERID u@127.0.0.1:5432/shop", "DBLOGIN USERIDALIAS a",
                                 "-- the user and/or a role"}) {
    EXPECT_EQ(MaskSecrets(text), text);
  }
}

}  // namespace
}  // namespace trailgate
