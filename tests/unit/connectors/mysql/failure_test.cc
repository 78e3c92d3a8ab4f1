#include <gtest/gtest.h>

#include "connectors/mysql/result.h"

namespace trailgate::mysql {
namespace {

ErrorCode KindOfFailure(unsigned number, const char* sql_state, const char* message) {
  return MakeFailure(number, sql_state, message).ToError().Code();
}

TEST(MySqlFailureTest, AClusterOrAServerThatIsNotReadyIsTriedAgain) {
  using enum ErrorCode;
  EXPECT_EQ(KindOfFailure(1047, "08S01", "WSREP has not yet prepared node"), kUnavailable);
  EXPECT_EQ(KindOfFailure(3101, "40000", "Plugin instructed the server to rollback"), kUnavailable);
  EXPECT_EQ(KindOfFailure(1135, "HY000", "Can't create a new thread"), kUnavailable);
  EXPECT_EQ(KindOfFailure(1184, "08S01", "Aborted connection 7 to db"), kUnavailable);
  EXPECT_EQ(KindOfFailure(3032, "HY000", "The server is currently in offline mode"), kUnavailable);
  EXPECT_EQ(KindOfFailure(1615, "HY000", "Prepared statement needs to be"), kUnavailable);
  EXPECT_EQ(KindOfFailure(1637, "HY000", "Too many active concurrent"), kUnavailable);
}

TEST(MySqlFailureTest, ACommandThatTheServerLacksIsNotTriedAgain) {
  EXPECT_EQ(KindOfFailure(1047, "08S01", "Unknown command"), ErrorCode::kDatabase);
}

}  // namespace
}  // namespace trailgate::mysql
