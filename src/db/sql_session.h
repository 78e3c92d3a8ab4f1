#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/storage.h"
#include "db/database_facts.h"
#include "model/schema.h"
#include "model/value.h"

// SQL that a user wrote in a parameter file.
namespace trailgate {

struct SqlCall {
  struct Parameter {
    // Fills `:name`, or the procedure's argument of that name. Each `?` takes p1, p2 and so on, or
    // the parameters in order if they are named otherwise.
    std::string name;
    // How to read the text that is supplied for it.
    LogicalType supplied_as = LogicalType::kOther;

    auto operator<=>(const Parameter&) const = default;
  };

  // A statement, or the name of a stored procedure or function.
  std::string text;
  bool is_procedure = false;
  std::vector<Parameter> parameters;
  Location where;
};

struct SqlFailure {
  // Five characters. An engine that has none gives the standard's nearest.
  std::string sql_state;
  std::string message;
};

// Prepared once, and valid for as long as its session, whatever is rolled back.
class PreparedCall {
 public:
  virtual ~PreparedCall() = default;

  // Columns, aliases, INTO names or output parameters; a function's result is RETURN_VALUE.
  [[nodiscard]] virtual const std::vector<Column>& Results() const = 0;

  // Every table whose rows it can depend on, with the tables above and below a partition. Empty if
  // that cannot be told, or if it may write.
  [[nodiscard]] virtual const std::optional<std::vector<TableName>>& Reads() const = 0;

  // Binds `parameters`, of which none is absent, and puts the first row in `results`, which stay
  // absent if there is none. A lost connection or a deadlock is thrown as kUnavailable. After a
  // failure, a target's transaction can only be rolled back, unless the call was `guarded`.
  [[nodiscard]] virtual std::optional<SqlFailure> Run(std::span<const Value> parameters,
                                                      bool guarded, std::span<Value> results,
                                                      Storage& storage) = 0;
};

// Takes FROM DUAL and SELECT ... INTO name on every engine. A target's session runs calls in the
// target's transaction, beginning one if need be; any other commits each call by itself.
class SqlSession {
 public:
  virtual ~SqlSession() = default;

  [[nodiscard]] virtual DatabaseFacts Facts() = 0;

  // Begins no transaction. Throws, placed at the call, if the database rejects it or if
  // placeholders and parameters do not pair up.
  [[nodiscard]] virtual std::unique_ptr<PreparedCall> Prepare(const SqlCall& call) = 0;

  // Runs a statement that has no parameters, between transactions, and commits it.
  virtual void Execute(const std::string& sql, const Location& where) = 0;
};

}  // namespace trailgate
