#pragma once

#include <memory>

#include "connectors/sqlite/database.h"
#include "db/sql_session.h"

namespace trailgate::sqlite {

class SqliteSession : public SqlSession {
 public:
  enum class Commits : std::uint8_t { kEachCall, kWithTarget };

  SqliteSession(Database database, Commits commits)
      : database_(std::move(database)), commits_(commits) {}

  DatabaseFacts Facts() override;
  std::unique_ptr<PreparedCall> Prepare(const SqlCall& call) override;
  void Execute(const std::string& sql, const Location& where) override;

 private:
  Database database_;
  Commits commits_;
};

}  // namespace trailgate::sqlite
