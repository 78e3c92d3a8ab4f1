#pragma once

#include <functional>
#include <vector>

#include "base/clock.h"
#include "base/log.h"
#include "db/sql_session.h"
#include "params/settings.h"

namespace trailgate {

// A group's standalone SQLEXEC statements. It lives as long as the process.
class StandaloneStatements {
 public:
  StandaloneStatements(const GroupSettings& settings, Log& log);

  [[nodiscard]] bool Empty() const { return statements_.empty(); }

  // Runs those for the start that have not run yet. One that only sets up a session, such as SET,
  // runs again on each new connection.
  void Connected(SqlSession& session);

  [[nodiscard]] bool AnyIsDue() const;
  void RunDue(SqlSession& session);

  // Runs `work`, and then those for ONEXIT, unless it ends in an abend.
  void RunAround(const std::function<void()>& work);

 private:
  struct Statement {
    const StandaloneSql* written = nullptr;
    bool has_run = false;
    Deadline due;
  };

  void Exit();

  const GroupSettings& settings_;
  Log& log_;
  std::vector<Statement> statements_;
};

}  // namespace trailgate
