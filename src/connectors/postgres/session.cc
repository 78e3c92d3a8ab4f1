#include "connectors/postgres/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "connectors/postgres/call_preparer.h"
#include "connectors/postgres/postgres.h"
#include "connectors/sql/oracle_habits.h"

namespace trailgate::postgres {
namespace {

class PostgresCall : public PreparedCall {
 public:
  PostgresCall(CallStatement statement, Pipeline& pipeline, Transaction* transaction,
               std::shared_ptr<std::vector<std::string>> unused)
      : statement_(std::move(statement)),
        pipeline_(pipeline),
        transaction_(transaction),
        unused_(std::move(unused)),
        texts_(statement_.placeholders.size()),
        values_(statement_.placeholders.size()) {}
  PostgresCall(const PostgresCall&) = delete;
  PostgresCall& operator=(const PostgresCall&) = delete;
  ~PostgresCall() override { unused_->push_back(statement_.name); }

  [[nodiscard]] const std::vector<Column>& Results() const override { return statement_.results; }

  [[nodiscard]] const std::optional<std::vector<TableName>>& Reads() const override {
    return statement_.reads;
  }

  std::optional<SqlFailure> Run(std::span<const Value> parameters, bool guarded,
                                std::span<Value> results, Storage& storage) override {
    std::ranges::fill(results, Value());
    if (!Bind(parameters)) {
      return SqlFailure{"22021", "a parameter holds a zero byte, which no PostgreSQL text can"};
    }
    if (transaction_ != nullptr) {
      transaction_->Enter(guarded, statement_.is_simple ? Transaction::Settings::kWriter
                                                        : Transaction::Settings::kUser);
    }
    const Result result = pipeline_.FirstRow(statement_.name, values_);
    if (result.Failed()) {
      return Fail(result);
    }
    if (transaction_ != nullptr && !statement_.reads) {
      transaction_->Keep();
    }
    for (std::size_t column = 0; column < results.size() && !result.Empty(); ++column) {
      const Value value = result.First().At(static_cast<int>(column));
      results[column] = value.HasText() ? Value(storage.Copy(value.Text())) : value;
    }
    return std::nullopt;
  }

 private:
  // libpq takes texts that end at a zero byte.
  bool Bind(std::span<const Value> parameters) {
    for (std::size_t place = 0; place < texts_.size(); ++place) {
      const Value& value = parameters[statement_.placeholders[place].parameter];
      if (value.Text().find('\0') != std::string_view::npos) {
        return false;
      }
      texts_[place] = value.Text();
      values_[place] = value.HasText() ? texts_[place].c_str() : nullptr;
    }
    return true;
  }

  SqlFailure Fail(const Result& result) {
    if (result.IsTransient()) {
      throw result.ToError();
    }
    if (result.IsStalePlan()) {
      throw Error(ErrorCode::kUnavailable, "a table that a SQLEXEC reads has been altered");
    }
    if (transaction_ != nullptr) {
      transaction_->Undo();
    }
    return {std::string(result.SqlState()), result.Message()};
  }

  CallStatement statement_;
  Pipeline& pipeline_;
  Transaction* transaction_;
  std::shared_ptr<std::vector<std::string>> unused_;
  std::vector<std::string> texts_;
  std::vector<const char*> values_;
};

struct SessionConnection {
  Connection connection;
};

class StandaloneSession : private SessionConnection, public PostgresSession {
 public:
  explicit StandaloneSession(const DatabaseAddress& address)
      : SessionConnection{{address, Connection::Purpose::kWriting}},
        PostgresSession(connection, nullptr) {
    connection.Execute("RESET row_security");
  }
};

}  // namespace

std::unique_ptr<PreparedCall> PostgresSession::Prepare(const SqlCall& call) {
  Connection& connection = transaction_ != nullptr ? transaction_->Settled() : connection_;
  for (const std::string& name : std::exchange(*unused_, {})) {
    connection.Execute("DEALLOCATE " + name);
  }
  return std::make_unique<PostgresCall>(
      PrepareCall(connection, call, fmt::format("call{}", ++calls_prepared_)),
      transaction_ != nullptr ? transaction_->Queue() : own_pipeline_, transaction_, unused_);
}

void PostgresSession::Execute(const std::string& sql, const Location& where) {
  std::vector<sql::SqlToken> tokens = sql::Tokenize(sql, kDialect, where);
  has_run_statements_ = true;
  sql::ReplaceCallBlock(tokens);
  sql::ReplaceDual(tokens);
  const std::string statement = sql::Joined(tokens);
  Result result = RunAlone(sql::IsBlock(tokens) ? "DO " + Literal(statement) : statement);
  // Oracle calls procedures and functions alike.
  if (result.SqlState() == sql_state::kWrongObjectType && tokens.front().Is("call") &&
      std::ranges::count(tokens, ";", &sql::SqlToken::text) == 0) {
    tokens.front().text = "SELECT";
    result = RunAlone(sql::Joined(tokens));
  }
  if (result.Failed()) {
    throw RejectedSql(result, where);
  }
}

Result PostgresSession::RunAlone(const std::string& sql) {
  return transaction_ != nullptr ? transaction_->RunAlone(sql) : connection_.RunUserStatement(sql);
}

std::unique_ptr<SqlSession> OpenSession(const DatabaseAddress& address) {
  return std::make_unique<StandaloneSession>(address);
}

}  // namespace trailgate::postgres
