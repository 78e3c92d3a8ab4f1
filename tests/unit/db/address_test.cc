#include "db/address.h"

#include <gmock/gmock.h>

namespace trailgate {
namespace {

TEST(DescribeTest, ShowsWhereTheDatabaseIs) {
  EXPECT_EQ(Describe({"postgresql://gg:pw@127.0.0.1:5432/shop?sslmode=require"}),
            "postgresql://127.0.0.1:5432/shop");
  EXPECT_EQ(Describe({"sqlite:data/shop.db"}), "sqlite:data/shop.db");
}

TEST(DescribeTest, NeverShowsAPassword) {
  for (const char* url :
       {"postgresql://gg:secret@secret@127.0.0.1/a", "postgresql://gg:secret?secret@127.0.0.1/a",
        "postgresql://gg:secret/secret@127.0.0.1/a", "postgresql://127.0.0.1/a?password=secret",
        "postgresql://127.0.0.1/a?password=secret@secret"}) {
    EXPECT_THAT(Describe({url, "gg", "secret"}), testing::Not(testing::HasSubstr("secret"))) << url;
  }
}

}  // namespace
}  // namespace trailgate
