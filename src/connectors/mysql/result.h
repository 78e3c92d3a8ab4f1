#pragma once

#include <mysql.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/value.h"

namespace trailgate::mysql {

// Why a statement or a call of the library failed.
struct Failure {
  // As in mysqld_error.h and errmsg.h.
  unsigned number = 0;
  // The server's, made as specific as PostgreSQL's where the number allows.
  std::string sql_state;
  std::string message;

  // It says nothing against the statement itself.
  [[nodiscard]] bool IsTransient() const;
  [[nodiscard]] bool IsLostLink() const;
  [[nodiscard]] bool IsDenial() const;
  // The message, with the number and state.
  [[nodiscard]] std::string Describe() const;
  [[nodiscard]] Error ToError() const;
};

[[nodiscard]] Failure MakeFailure(unsigned number, const char* sql_state, const char* message);
[[nodiscard]] Failure LastFailure(MYSQL* handle);

// One row of a Result, which must outlive it. NULL reads as "" or 0.
class ResultRow {
 public:
  ResultRow(MYSQL_RES* result, std::vector<Value> values)
      : result_(result), values_(std::move(values)) {}

  // Columns go by name, in any letter case.
  [[nodiscard]] std::string Text(std::string_view column) const;
  [[nodiscard]] std::int64_t Integer(std::string_view column) const;
  [[nodiscard]] bool Flag(std::string_view column) const { return Integer(column) != 0; }
  [[nodiscard]] Value Get(std::string_view column) const;
  [[nodiscard]] Value At(std::size_t column) const { return values_.at(column); }

 private:
  MYSQL_RES* result_;
  std::vector<Value> values_;
};

struct FreeRows {
  void operator()(MYSQL_RES* rows) const { mysql_free_result(rows); }
};

// The server's whole answer to one statement.
class Result {
 public:
  Result() = default;
  explicit Result(Failure failure) : failure_(std::move(failure)) {}
  // Takes over `rows`, which may be null.
  Result(MYSQL* handle, MYSQL_RES* rows);

  [[nodiscard]] bool Failed() const { return failure_.number != 0; }
  [[nodiscard]] const Failure& Why() const { return failure_; }
  void ThrowIfFailed() const;
  // For a caller that deals with a refusal of the statement itself.
  void ThrowIfTransient() const;

  [[nodiscard]] std::vector<ResultRow> Rows() const;
  [[nodiscard]] bool Empty() const { return !rows_ || mysql_num_rows(rows_.get()) == 0; }
  // Throws if there is none.
  [[nodiscard]] ResultRow First() const;
  // An UPDATE counts the rows that it matched, changed or not.
  [[nodiscard]] std::uint64_t RowsAffected() const { return rows_affected_; }
  // How many of several inserted rows met ON DUPLICATE KEY UPDATE, changed or not.
  [[nodiscard]] std::uint64_t Duplicates() const { return duplicates_; }
  [[nodiscard]] unsigned Warnings() const { return warnings_; }

 private:
  std::unique_ptr<MYSQL_RES, FreeRows> rows_;
  Failure failure_;
  std::uint64_t rows_affected_ = 0;
  std::uint64_t duplicates_ = 0;
  unsigned warnings_ = 0;
};

// Fills `values` with views of the next row of `rows`. False if there is none.
bool FetchRow(MYSQL_RES* rows, std::vector<Value>& values);

}  // namespace trailgate::mysql
