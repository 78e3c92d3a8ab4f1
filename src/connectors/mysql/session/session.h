#pragma once

#include <atomic>

#include "connectors/mysql/connection.h"
#include "connectors/mysql/target/transaction.h"
#include "db/sql_session.h"

namespace trailgate::mysql {

class MySqlSession : public SqlSession {
 public:
  // Without `transaction`, each call commits by itself. Both must outlive this.
  MySqlSession(Connection& connection, Transaction* transaction)
      : connection_(connection), transaction_(transaction) {}

  DatabaseFacts Facts() override { return connection_.Facts(); }
  std::unique_ptr<PreparedCall> Prepare(const SqlCall& call) override;
  void Execute(const std::string& sql, const Location& where) override;

  // Any thread may ask.
  [[nodiscard]] bool HasRunStatements() const { return has_run_statements_; }

 private:
  Connection& connection_;
  Transaction* transaction_;
  std::atomic<bool> has_run_statements_ = false;
};

}  // namespace trailgate::mysql
