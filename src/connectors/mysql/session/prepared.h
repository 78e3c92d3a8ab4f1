#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "connectors/mysql/connection.h"
#include "model/schema.h"

namespace trailgate::mysql {

// A statement that the server has prepared. Only such a one gives every digit of a FLOAT.
class Prepared {
 public:
  struct Argument {
    Value value;
    LogicalType type = LogicalType::kOther;
  };

  // Takes canonical values, which last only for the call.
  using RowTaker = std::function<void(std::span<const Value> row)>;

  // `connection` must outlive it.
  explicit Prepared(Connection& connection);
  Prepared(const Prepared&) = delete;
  Prepared& operator=(const Prepared&) = delete;
  ~Prepared() { connection_.Close(statement_); }

  [[nodiscard]] std::optional<Failure> Prepare(const std::string& sql);

  [[nodiscard]] std::size_t ParameterCount() const { return mysql_stmt_param_count(statement_); }
  // Empty for a CALL.
  [[nodiscard]] const std::vector<Column>& Columns() const { return columns_; }

  // Gives a routine's outputs their types, as MySQL calls a TEXT output binary.
  void Declare(std::vector<Column> outputs) { outputs_ = std::move(outputs); }

  // Hands over each row; of a CALL, only the one of its output parameters.
  [[nodiscard]] std::optional<Failure> Run(std::span<const Argument> arguments,
                                           const RowTaker& take);

 private:
  [[nodiscard]] std::optional<Failure> Attempt(const std::function<bool()>& call);
  [[nodiscard]] std::optional<Failure> Fetch(const RowTaker* take);
  [[nodiscard]] std::span<const MYSQL_FIELD> Fields() const;

  Connection& connection_;
  MYSQL_STMT* statement_;
  std::vector<Column> columns_;
  std::vector<Column> outputs_;
};

}  // namespace trailgate::mysql
