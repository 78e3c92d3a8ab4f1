#include "connectors/mysql/session/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "connectors/mysql/doors.h"
#include "connectors/mysql/session/call_reads.h"
#include "connectors/mysql/session/prepared.h"
#include "connectors/mysql/session/routines.h"
#include "connectors/sql/oracle_habits.h"
#include "connectors/sql/user_query.h"

namespace trailgate::mysql {
namespace {

Error RejectedSql(const Failure& failure, const Location& where) {
  const Error error = failure.ToError();
  return {
      error.Code(), error.Cause(),
      error.Code() == ErrorCode::kDatabase ? "try this SQL in the mysql client" : error.Remedy(),
      where};
}

class MySqlCall : public PreparedCall {
 public:
  MySqlCall(Connection& connection, Transaction* transaction, const SqlCall& call)
      : connection_(connection), transaction_(transaction), call_(call), prepared_(connection) {
    if (call.is_procedure) {
      statement_ = CallOfRoutine(connection, call);
      procedure_ = call.text;
      prepared_.Declare(statement_.results);
      Prepare();
    } else {
      PrepareQuery();
    }
    if (transaction != nullptr && !procedure_.empty()) {
      CheckLeavesTransactionOpen(connection, procedure_, call.where);
    }
  }

  [[nodiscard]] const std::vector<Column>& Results() const override { return statement_.results; }

  [[nodiscard]] const std::optional<std::vector<TableName>>& Reads() const override {
    return reads_;
  }

  std::optional<SqlFailure> Run(std::span<const Value> parameters, bool /*guarded*/,
                                std::span<Value> results, Storage& storage) override {
    std::vector<Prepared::Argument> arguments(statement_.arguments.size());
    for (std::size_t place = 0; place < arguments.size(); ++place) {
      if (const std::optional<std::size_t> given = statement_.arguments[place]) {
        arguments[place] = {parameters[*given], call_.parameters[*given].supplied_as};
      }
    }
    // A statement that fails undoes itself, but a procedure is several.
    const bool is_watched = transaction_ != nullptr && !procedure_.empty();
    if (transaction_ != nullptr) {
      transaction_->Enter(is_watched);
    }
    std::ranges::fill(results, Value());
    bool has_row = false;
    const std::optional<Failure> failure =
        prepared_.Run(arguments, [&](std::span<const Value> row) {
          if (!std::exchange(has_row, true) && row.size() == results.size()) {
            std::ranges::transform(row, results.begin(), [&](const Value& value) {
              return value.HasText() ? Value(storage.Copy(value.Text())) : value;
            });
          }
        });
    if (is_watched) {
      EndProcedure(failure.has_value());
    }
    if (!failure) {
      return std::nullopt;
    }
    std::ranges::fill(results, Value());
    return SqlFailure{failure->sql_state, failure->Describe()};
  }

 private:
  void Prepare() {
    if (const std::optional<Failure> failure = prepared_.Prepare(statement_.sql)) {
      throw RejectedSql(*failure, call_.where);
    }
    if (prepared_.ParameterCount() != statement_.arguments.size()) {
      throw Error(ErrorCode::kInvalidInput, "the query has a placeholder that PARAMS does not fill",
                  "write each as :name or ?, and give it a value in PARAMS", call_.where);
    }
  }

  void PrepareQuery() {
    const sql::UserQuery query = sql::ReadUserQuery(call_, kSqlDialect, sql::kBareMarker);
    const sql::SqlToken& verb = query.tokens.front();
    if (!verb.IsOneOf({"select", "with", "(", "values", "table", "show", "insert", "replace",
                       "update", "delete", "call", "do"})) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("a QUERY shares its transaction, which {} could end on MySQL",
                              UpperCase(verb.text)),
                  "run it as a SQLEXEC statement outside TABLE and MAP", call_.where);
    }
    statement_.sql = query.sql;
    for (const sql::Placeholder& placeholder : query.placeholders) {
      statement_.arguments.emplace_back(placeholder.parameter);
    }
    Prepare();
    statement_.results = prepared_.Columns();
    sql::NameResults(query, call_.where, statement_.results);
    reads_ = TablesRead(connection_, query.tokens);
    if (verb.Is("call")) {
      procedure_ = sql::Joined({query.tokens.begin() + 1, query.tokens.end()});
    }
  }

  // The savepoint goes with the transaction in which it was made.
  void EndProcedure(bool has_failed) {
    if (!transaction_->TryEndGuard(has_failed)) {
      throw Error(ErrorCode::kDatabase,
                  "this SQLEXEC has ended Replicat's transaction, so the target may hold changes "
                  "that are after its checkpoint",
                  "remove COMMIT, ROLLBACK and DDL from the procedure, then mend the target with "
                  "trailgate verify --repair",
                  call_.where);
    }
  }

  Connection& connection_;
  Transaction* transaction_;
  SqlCall call_;
  Prepared prepared_;
  CallStatement statement_;
  // Starts with its name. Empty unless one is called.
  std::string procedure_;
  std::optional<std::vector<TableName>> reads_;
};

struct SessionConnection {
  Connection connection;
};

class StandaloneSession : private SessionConnection, public MySqlSession {
 public:
  explicit StandaloneSession(const DatabaseAddress& address)
      : SessionConnection{Connection(address)}, MySqlSession(connection, nullptr) {}
};

}  // namespace

std::unique_ptr<PreparedCall> MySqlSession::Prepare(const SqlCall& call) {
  return std::make_unique<MySqlCall>(connection_, transaction_, call);
}

void MySqlSession::Execute(const std::string& sql, const Location& where) {
  std::vector<sql::SqlToken> tokens = sql::Tokenize(sql, kSqlDialect, where);
  sql::ReplaceCallBlock(tokens);
  has_run_statements_ = true;
  if (transaction_ != nullptr) {
    transaction_->Rollback();
  }
  // All may lie in a comment that the server runs.
  const Result result = connection_.Try(tokens.empty() ? sql : sql::Joined(tokens));
  connection_.Execute(result.Failed() ? "ROLLBACK AND NO CHAIN NO RELEASE"
                                      : "COMMIT AND NO CHAIN NO RELEASE");
  connection_.PinSettings();
  if (result.Failed()) {
    throw RejectedSql(result.Why(), where);
  }
}

std::unique_ptr<SqlSession> OpenSession(const DatabaseAddress& address) {
  return std::make_unique<StandaloneSession>(address);
}

}  // namespace trailgate::mysql
