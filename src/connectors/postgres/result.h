#pragma once

#include <libpq-fe.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/value.h"

namespace trailgate::postgres {

// A row that came by another way than as an answer. It lacks the columns that are NULL.
using Fields = std::map<std::string, std::string, std::less<>>;

// One row of a Result, or some Fields, which must outlive it. Columns go by name; NULL reads as "",
// 0 or false.
class ResultRow {
 public:
  ResultRow(const PGresult* result, int row) : result_(result), row_(row) {}
  explicit ResultRow(const Fields& fields) : fields_(&fields) {}

  [[nodiscard]] std::string Text(const char* column) const;
  [[nodiscard]] std::int64_t Integer(const char* column) const;
  [[nodiscard]] Oid Id(const char* column) const { return static_cast<Oid>(Integer(column)); }
  [[nodiscard]] bool Flag(const char* column) const { return Text(column) == "t"; }
  // Views the result.
  [[nodiscard]] Value At(int column) const;

 private:
  const PGresult* result_ = nullptr;
  int row_ = 0;
  const Fields* fields_ = nullptr;
};

// The server's answer to one statement.
class Result {
 public:
  Result() = default;
  explicit Result(PGresult* result) : result_(result) {}

  [[nodiscard]] const PGresult* Raw() const { return result_.get(); }
  [[nodiscard]] bool Exists() const { return result_ != nullptr; }
  [[nodiscard]] ExecStatusType Status() const { return PQresultStatus(result_.get()); }
  [[nodiscard]] bool Failed() const { return Status() == PGRES_FATAL_ERROR; }

  [[nodiscard]] std::vector<ResultRow> Rows() const;
  [[nodiscard]] bool Empty() const { return PQntuples(result_.get()) == 0; }
  [[nodiscard]] ResultRow First() const { return {result_.get(), 0}; }
  [[nodiscard]] std::size_t RowsAffected() const;
  // Leaves to the caller only a success, or a failure that the statement itself has caused.
  void ThrowIfTransient() const;

  // These describe a failure.
  [[nodiscard]] std::string_view SqlState() const { return Field(PG_DIAG_SQLSTATE); }
  [[nodiscard]] std::string Message() const;
  [[nodiscard]] std::string_view Hint() const { return Field(PG_DIAG_MESSAGE_HINT); }
  [[nodiscard]] bool IsTransient() const;
  // The columns of a prepared statement are no longer what they were.
  [[nodiscard]] bool IsStalePlan() const;
  [[nodiscard]] Error ToError() const;

 private:
  struct Clear {
    void operator()(PGresult* result) const { PQclear(result); }
  };

  [[nodiscard]] std::string_view Field(int code) const;

  std::unique_ptr<PGresult, Clear> result_;
};

namespace sql_state {

inline constexpr std::string_view kFeatureNotSupported = "0A000";
inline constexpr std::string_view kForeignKeyViolation = "23503";
inline constexpr std::string_view kUniqueViolation = "23505";
inline constexpr std::string_view kExclusionViolation = "23P01";
inline constexpr std::string_view kInsufficientPrivilege = "42501";
inline constexpr std::string_view kWrongObjectType = "42809";
inline constexpr std::string_view kIndeterminateType = "42P18";
inline constexpr std::string_view kUndefinedObject = "42704";
inline constexpr std::string_view kUndefinedTable = "42P01";
inline constexpr std::string_view kInvalidSchemaName = "3F000";
inline constexpr std::string_view kNotInPrerequisiteState = "55000";
inline constexpr std::string_view kLockNotAvailable = "55P03";

}  // namespace sql_state

// libpq's messages span lines; a report wants one.
[[nodiscard]] std::string OneLine(const char* message);

}  // namespace trailgate::postgres
