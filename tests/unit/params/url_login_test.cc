#include "params/url_login.h"

#include <gtest/gtest.h>

#include <tuple>

namespace trailgate {
namespace {

auto Parts(const std::string& url) {
  const DatabaseAddress address = WithLoginApart({.url = url});
  return std::tuple(address.url, address.user, address.password);
}

TEST(UrlLoginTest, TakesThePasswordOutAndDecodesIt) {
  EXPECT_EQ(Parts("mysql://a%40b:p%2Fw:?x@127.0.0.1:1/db"),
            std::tuple("mysql://a%40b@127.0.0.1:1/db", "a@b", "p/w:?x"));
}

TEST(UrlLoginTest, FindsALoginAmongTheOptions) {
  EXPECT_EQ(Parts("postgresql:///db?user=u&p%61ssword=a@b&port=1"),
            std::tuple("postgresql:///db?user=u&port=1", "u", "a@b"));
}

TEST(UrlLoginTest, LeavesAFileAndAPortAlone) {
  EXPECT_EQ(Parts("sqlite:a://b:c@d?password=e"),
            std::tuple("sqlite:a://b:c@d?password=e", "", ""));
  EXPECT_EQ(Parts("postgresql://127.0.0.1:1/db"),
            std::tuple("postgresql://127.0.0.1:1/db", "", ""));
}

TEST(UrlLoginTest, RefusesASecretThatItCannotTakeOut) {
  EXPECT_THROW(Parts("postgresql:///db?sslpassword=x"), Error);
}

}  // namespace
}  // namespace trailgate
