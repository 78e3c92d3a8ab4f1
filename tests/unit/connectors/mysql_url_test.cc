#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "connectors/mysql/quoting.h"
#include "connectors/mysql/url.h"

namespace trailgate::mysql {
namespace {

TEST(MySqlUrlTest, DecodesEachPart) {
  const Login login =
      ParseUrl({.url = "mariadb://a%40b:p%2F:@[::1]:3307/my%20db?SSL-Mode=REQUIRED"});

  EXPECT_EQ(login.user, "a@b");
  EXPECT_EQ(login.password, "p/:");
  EXPECT_EQ(login.host, "::1");
  EXPECT_EQ(login.port, 3307);
  EXPECT_EQ(login.database, "my db");
  EXPECT_EQ(login.tls, Login::Tls::kRequired);
}

TEST(MySqlUrlTest, VerifiesTheServerOnceAnAuthorityIsNamed) {
  EXPECT_EQ(ParseUrl({.url = "mysql://127.0.0.1/d?sslrootcert=ca.pem"}).tls, Login::Tls::kVerified);
}

TEST(MySqlUrlTest, RefusesABadOneWithoutRepeatingIt) {
  for (const char* const url :
       {"mysql://u:hunter/2@127.0.0.1/d", "mysql://u:hunter?2@127.0.0.1/d", "mysql:hunter",
        "mysql://u:hunter%@127.0.0.1", "mysql://u:hunter@127.0.0.1:0", "mysql://?hunter=1"}) {
    EXPECT_THAT([&] { std::ignore = ParseUrl({.url = url}); },
                testing::ThrowsMessage<Error>(testing::Not(testing::HasSubstr("hunter"))))
        << url;
  }
}

TEST(MySqlQuotingTest, ALiteralReadsBackAsItsText) {
  const std::string text("'\\\0\r\n\"%é", 9);

  EXPECT_EQ(Literal(text), R"('''\\\0\r\n"%é')");
  EXPECT_EQ(FromLiteral(Literal(text)), text);
}

}  // namespace
}  // namespace trailgate::mysql
