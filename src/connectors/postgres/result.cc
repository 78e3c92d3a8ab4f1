#include "connectors/postgres/result.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace trailgate::postgres {
namespace {

// Prefixes of the SQLSTATEs that say nothing against the statement itself.
constexpr std::array<std::string_view, 8> kTransientStates = {
    "08",     // connection failures
    "40",     // deadlocks and serialisation failures
    "53100",  // disk full
    "53300",  // too many connections
    "55006",  // the slot is still held by an earlier connection
    "55P03",  // lock not available
    "57",     // shutdown, crash or cancellation
    "25P03",  // idle too long
};

}  // namespace

std::string ResultRow::Text(const char* column) const {
  if (fields_ != nullptr) {
    const auto found = fields_->find(column);
    return found == fields_->end() ? "" : found->second;
  }
  const char* const value = PQgetvalue(result_, row_, PQfnumber(result_, column));
  if (value == nullptr) {
    throw Error(ErrorCode::kDatabase, fmt::format("PostgreSQL's answer lacks \"{}\"", column),
                "check that the server is PostgreSQL 11 or later");
  }
  return value;
}

std::int64_t ResultRow::Integer(const char* column) const {
  return std::strtoll(Text(column).c_str(), nullptr, 10);
}

Value ResultRow::At(int column) const {
  if (PQgetisnull(result_, row_, column) != 0) {
    return Value::Null();
  }
  return Value({PQgetvalue(result_, row_, column),
                static_cast<std::size_t>(PQgetlength(result_, row_, column))});
}

std::vector<ResultRow> Result::Rows() const {
  std::vector<ResultRow> rows;
  const int count = PQntuples(result_.get());
  rows.reserve(count);
  for (int row = 0; row < count; ++row) {
    rows.emplace_back(result_.get(), row);
  }
  return rows;
}

std::size_t Result::RowsAffected() const {
  return std::strtoull(PQcmdTuples(result_.get()), nullptr, 10);
}

std::string Result::Message() const {
  if (SqlState().empty()) {
    return OneLine(PQresultErrorMessage(result_.get()));
  }
  std::string message(Field(PG_DIAG_MESSAGE_PRIMARY));
  // Other details can quote a whole row, which does not belong in a log.
  if (SqlState() == sql_state::kUniqueViolation || SqlState() == sql_state::kForeignKeyViolation) {
    message += fmt::format(". {}", Field(PG_DIAG_MESSAGE_DETAIL));
  }
  return fmt::format("{} (SQLSTATE {})", message, SqlState());
}

bool Result::IsTransient() const {
  // Only libpq's own errors, which concern the connection, have no state.
  return SqlState().empty() || std::ranges::any_of(kTransientStates, [&](std::string_view prefix) {
           return SqlState().starts_with(prefix);
         });
}

void Result::ThrowIfTransient() const {
  if (Failed() && IsTransient()) {
    throw ToError();
  }
}

bool Result::IsStalePlan() const {
  return Field(PG_DIAG_SOURCE_FUNCTION) == "RevalidateCachedQuery";
}

Error Result::ToError() const {
  ErrorCode code = ErrorCode::kDatabase;
  if (IsTransient()) {
    code = ErrorCode::kUnavailable;
  } else if (SqlState() == sql_state::kInsufficientPrivilege) {
    code = ErrorCode::kPermissionDenied;
  }
  const std::string_view hint = Hint();
  return {code, "PostgreSQL says: " + Message(),
          std::string(hint.empty() ? "see the server's log for more" : hint)};
}

std::string_view Result::Field(int code) const {
  const char* const field = PQresultErrorField(result_.get(), code);
  return field == nullptr ? "" : field;
}

std::string OneLine(const char* message) {
  std::string line = message;
  std::ranges::replace(line, '\n', ' ');
  absl::RemoveExtraAsciiWhitespace(&line);
  return line;
}

}  // namespace trailgate::postgres
