#include "connectors/sqlite/session.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/text.h"
#include "connectors/sql/oracle_habits.h"
#include "connectors/sql/user_query.h"
#include "connectors/sqlite/result_value.h"
#include "connectors/sqlite/stored_value.h"

namespace trailgate::sqlite {
namespace {

// SQLite takes even a string for a table's name, and has no user's functions to look through.
std::optional<std::vector<TableName>> TablesRead(const Database& database,
                                                 const std::vector<sql::SqlToken>& tokens) {
  std::vector<TableName> tables;
  Statement listed(database, "SELECT name, type = 'table' FROM pragma_table_list");
  while (listed.Next()) {
    const std::string name = listed.Text(0);
    if (std::ranges::none_of(
            tokens, [&](const auto& token) { return EqualsIgnoreCase(token.Name(), name); })) {
      continue;
    }
    if (listed.Integer(1) == 0) {
      return std::nullopt;
    }
    tables.push_back({.name = name});
  }
  return tables;
}

// A text never compares as a number, unless a column makes it one. But 1.50 as a number would not
// equal the 1.50 of a TEXT column.
SqlValue BoundValue(const Value& value, LogicalType type, sql::Placeholder::Beside beside) {
  if (!value.HasText()) {
    return {};
  }
  const std::string_view text = value.Text();
  const bool keeps_zeros = beside == sql::Placeholder::Beside::kEquals && text.ends_with('0') &&
                           text.find('.') != std::string_view::npos;
  const bool as_number = type == LogicalType::kDecimal && !keeps_zeros;
  return StoredValue(text, type, as_number ? Affinity::kNumeric : Affinity::kNone).value_or(text);
}

class SqliteCall : public PreparedCall {
 public:
  SqliteCall(const Database& database, const SqlCall& call, const sql::UserQuery& query,
             SqliteSession::Commits commits)
      : database_(database),
        statement_(database, query.sql),
        placeholders_(query.placeholders),
        parameters_(call.parameters),
        in_target_(commits == SqliteSession::Commits::kWithTarget),
        results_(ResultColumns(statement_)) {
    if (std::cmp_not_equal(sqlite3_bind_parameter_count(statement_.Handle()),
                           placeholders_.size())) {
      throw Error(ErrorCode::kInvalidInput, "the query has a placeholder that PARAMS does not fill",
                  "write each as :name or ?, and give it a value in PARAMS", call.where);
    }
    sql::NameResults(query, call.where, results_);
    if (statement_.OnlyReads()) {
      reads_ = TablesRead(database, query.tokens);
    }
  }

  [[nodiscard]] const std::vector<Column>& Results() const override { return results_; }
  [[nodiscard]] const std::optional<std::vector<TableName>>& Reads() const override {
    return reads_;
  }

  std::optional<SqlFailure> Run(std::span<const Value> parameters, bool guarded,
                                std::span<Value> results, Storage& storage) override {
    values_.clear();
    for (const auto& [parameter, beside] : placeholders_) {
      values_.push_back(
          BoundValue(parameters[parameter], parameters_[parameter].supplied_as, beside));
    }
    if (in_target_) {
      database_.Begin();
    } else if (!statement_.OnlyReads()) {
      database_.PrepareToWrite();
    }
    const bool needs_savepoint = in_target_ && guarded && !statement_.OnlyReads();
    if (needs_savepoint) {
      database_.Savepoint();
    }
    std::optional<SqlFailure> failure = Step(results, storage);
    if (needs_savepoint) {
      database_.EndSavepoint(!failure);
    }
    return failure;
  }

 private:
  std::optional<SqlFailure> Step(std::span<Value> results, Storage& storage) {
    std::ranges::fill(results, Value());
    try {
      statement_.Bind(values_, Statement::Binding::kBorrow);
      bool has_row = statement_.Next();
      for (std::size_t column = 0; has_row && column < results.size(); ++column) {
        results[column] = ResultValue(statement_, static_cast<int>(column),
                                      results_[column].type.logical, storage);
      }
      while (has_row && !statement_.OnlyReads()) {
        has_row = statement_.Next();
      }
      statement_.Reset();
      return std::nullopt;
    } catch (const StatementFailure& failure) {
      statement_.Reset();
      if (in_target_ && !database_.InTransaction()) {
        throw Error(ErrorCode::kDatabase,
                    "a SQLEXEC has rolled back Replicat's transaction: " + failure.Cause(),
                    "write OR ABORT after its INSERT or UPDATE");
      }
      std::ranges::fill(results, Value());
      return SqlFailure{std::string(failure.SqlState()), failure.Cause()};
    }
  }

  const Database& database_;
  Statement statement_;
  std::vector<sql::Placeholder> placeholders_;
  std::vector<SqlCall::Parameter> parameters_;
  bool in_target_;
  std::vector<Column> results_;
  std::optional<std::vector<TableName>> reads_;
  std::vector<SqlValue> values_;
};

Error RejectedSql(const StatementFailure& failure, const Location& where) {
  return {failure.Code(), "SQLite says: " + failure.Cause(), "try this SQL in sqlite3", where};
}

}  // namespace

DatabaseFacts SqliteSession::Facts() {
  return database_.Facts();
}

std::unique_ptr<PreparedCall> SqliteSession::Prepare(const SqlCall& call) {
  if (call.is_procedure) {
    throw Error(ErrorCode::kNotSupported,
                fmt::format("SQLite has no stored procedures, so {} cannot be called", call.text),
                "write SQLEXEC (ID name, QUERY '...') instead", call.where);
  }
  try {
    return std::make_unique<SqliteCall>(database_, call, sql::ReadUserQuery(call, kSqlDialect, '?'),
                                        commits_);
  } catch (const StatementFailure& failure) {
    throw RejectedSql(failure, call.where);
  }
}

void SqliteSession::Execute(const std::string& sql, const Location& where) {
  std::vector<sql::SqlToken> tokens = sql::Tokenize(sql, kSqlDialect, where);
  sql::ReplaceDual(tokens);
  if (database_.HasWrites()) {
    throw std::logic_error("a standalone statement was run inside a transaction");
  }
  database_.Rollback();
  database_.PrepareToWrite();
  try {
    database_.ThrowOnFailure(
        sqlite3_exec(database_.Handle(), sql::Joined(tokens).c_str(), nullptr, nullptr, nullptr));
    if (database_.InTransaction()) {
      database_.Execute("COMMIT");
    }
  } catch (const StatementFailure& failure) {
    database_.Rollback();
    throw RejectedSql(failure, where);
  }
}

}  // namespace trailgate::sqlite
