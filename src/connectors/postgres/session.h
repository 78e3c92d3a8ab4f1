#pragma once

#include <atomic>
#include <memory>

#include "connectors/postgres/transaction.h"
#include "db/sql_session.h"

namespace trailgate::postgres {

class PostgresSession : public SqlSession {
 public:
  // Without a `transaction`, each call commits by itself. Both must outlive it.
  PostgresSession(Connection& connection, Transaction* transaction)
      : connection_(connection), transaction_(transaction), own_pipeline_(connection) {}

  DatabaseFacts Facts() override { return connection_.Facts(); }
  std::unique_ptr<PreparedCall> Prepare(const SqlCall& call) override;
  void Execute(const std::string& sql, const Location& where) override;

  // Whether Execute() has been called. Any thread may ask.
  [[nodiscard]] bool HasRunStatements() const { return has_run_statements_; }

 private:
  [[nodiscard]] Result RunAlone(const std::string& sql);

  Connection& connection_;
  Transaction* transaction_;
  Pipeline own_pipeline_;
  std::atomic<bool> has_run_statements_ = false;
  std::size_t calls_prepared_ = 0;
  // The statements of calls that have been destroyed. Shared, as a call may outlive this.
  std::shared_ptr<std::vector<std::string>> unused_ = std::make_shared<std::vector<std::string>>();
};

}  // namespace trailgate::postgres
