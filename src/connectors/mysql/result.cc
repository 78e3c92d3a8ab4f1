#include "connectors/mysql/result.h"

#include <errmsg.h>
#include <fmt/core.h>
#include <mysqld_error.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>

#include "base/text.h"

namespace trailgate::mysql {
namespace {

// MySQL's own numbers, which MariaDB's header lacks.
constexpr unsigned kMySqlCheckViolated = 3819;
constexpr unsigned kMySqlOffline = 3032;
constexpr unsigned kMySqlLostToGroup = 3101;
constexpr unsigned kMySqlInvalidJson = 3140;
constexpr unsigned kMySqlWrongSrid = 3643;
constexpr unsigned kMySqlCannotConvert = 3988;
constexpr unsigned kMySqlIdleTooLong = 4031;

constexpr auto kLostLinks = std::to_array<unsigned>(
    {CR_CONNECTION_ERROR, CR_CONN_HOST_ERROR, CR_UNKNOWN_HOST, CR_SERVER_GONE_ERROR,
     CR_SERVER_HANDSHAKE_ERR, CR_SERVER_LOST, CR_SERVER_LOST_EXTENDED, CR_SSL_CONNECTION_ERROR,
     CR_ERR_NET_READ, CR_ERR_NET_WRITE, ER_SERVER_SHUTDOWN, ER_CONNECTION_KILLED, ER_NET_READ_ERROR,
     ER_NET_READ_INTERRUPTED, ER_NET_ERROR_ON_WRITE, ER_NET_WRITE_INTERRUPTED,
     ER_NEW_ABORTING_CONNECTION});

constexpr auto kPassingTroubles = std::to_array<unsigned>(
    {ER_LOCK_DEADLOCK, ER_LOCK_WAIT_TIMEOUT, ER_QUERY_INTERRUPTED, ER_CON_COUNT_ERROR,
     ER_TOO_MANY_USER_CONNECTIONS, ER_USER_LIMIT_REACHED, ER_DISK_FULL, ER_RECORD_FILE_FULL,
     ER_CHECKREAD, ER_ERROR_DURING_COMMIT, ER_CANT_CREATE_THREAD, ER_TOO_MANY_CONCURRENT_TRXS,
     ER_NEED_REPREPARE, kMySqlOffline, kMySqlLostToGroup});

constexpr auto kDenials = std::to_array<unsigned>(
    {ER_DBACCESS_DENIED_ERROR, ER_ACCESS_DENIED_ERROR, ER_TABLEACCESS_DENIED_ERROR,
     ER_COLUMNACCESS_DENIED_ERROR, ER_SPECIFIC_ACCESS_DENIED_ERROR, ER_PROCACCESS_DENIED_ERROR});

// The server says 23000 or HY000 to most of these, which REPERROR could not tell apart.
std::string SpecificState(unsigned number, const char* sql_state) {
  static const std::map<unsigned, const char*> states = {
      {ER_DUP_ENTRY, "23505"},
      {ER_DUP_ENTRY_WITH_KEY_NAME, "23505"},
      {ER_DUP_KEY, "23505"},
      {ER_DUP_UNIQUE, "23505"},
      {ER_BAD_NULL_ERROR, "23502"},
      {ER_NO_DEFAULT_FOR_FIELD, "23502"},
      {ER_NO_REFERENCED_ROW, "23503"},
      {ER_NO_REFERENCED_ROW_2, "23503"},
      {ER_ROW_IS_REFERENCED, "23503"},
      {ER_ROW_IS_REFERENCED_2, "23503"},
      {ER_CONSTRAINT_FAILED, "23514"},
      {kMySqlCheckViolated, "23514"},
      {ER_NO_PARTITION_FOR_GIVEN_VALUE, "23514"},
      {WARN_DATA_TRUNCATED, "22000"},
      {ER_TRUNCATED_WRONG_VALUE_FOR_FIELD, "22P02"},
      {kMySqlInvalidJson, "22P02"},
      {kMySqlWrongSrid, "22P02"},
      {ER_CANT_AGGREGATE_2COLLATIONS, "22021"},
      {kMySqlCannotConvert, "22021"},
      {ER_OPTION_PREVENTS_STATEMENT, "25006"},
  };
  const auto found = states.find(number);
  if (found != states.end()) {
    return found->second;
  }
  // What is left of the general state is the server's own trouble, and no fault of a row.
  return std::string_view(sql_state) == "HY000" ? "58000" : sql_state;
}

std::uint64_t DuplicatesIn(const char* info) {
  constexpr const char* kLabel = "Duplicates: ";
  const char* const found = info == nullptr ? nullptr : std::strstr(info, kLabel);
  return found == nullptr ? 0 : std::strtoull(found + std::strlen(kLabel), nullptr, 10);
}

}  // namespace

bool Failure::IsLostLink() const {
  // MariaDB has another use for that number.
  return std::ranges::count(kLostLinks, number) != 0 ||
         (number == kMySqlIdleTooLong && message.find("inactivity") != std::string::npos);
}

bool Failure::IsTransient() const {
  // Galera borrows that number while a node is out of its cluster.
  return IsLostLink() || std::ranges::count(kPassingTroubles, number) != 0 ||
         (number == ER_UNKNOWN_COM_ERROR && message.starts_with("WSREP"));
}

bool Failure::IsDenial() const {
  return std::ranges::count(kDenials, number) != 0;
}

std::string Failure::Describe() const {
  return fmt::format("{} (error {}, SQLSTATE {})", message, number, sql_state);
}

Error Failure::ToError() const {
  if (IsLostLink()) {
    return {ErrorCode::kUnavailable, "lost the connection to MySQL: " + message,
            "check the server and the network"};
  }
  if (IsDenial()) {
    return {ErrorCode::kPermissionDenied, "MySQL says: " + Describe(),
            "GRANT the user that privilege"};
  }
  return {IsTransient() ? ErrorCode::kUnavailable : ErrorCode::kDatabase,
          "MySQL says: " + Describe(), "see the server's log for more"};
}

Failure MakeFailure(unsigned number, const char* sql_state, const char* message) {
  return {number == 0 ? CR_UNKNOWN_ERROR : number, SpecificState(number, sql_state),
          OnOneLine(message)};
}

Failure LastFailure(MYSQL* handle) {
  return MakeFailure(mysql_errno(handle), mysql_sqlstate(handle), mysql_error(handle));
}

Value ResultRow::Get(std::string_view column) const {
  for (unsigned place = 0; place < values_.size(); ++place) {
    if (EqualsIgnoreCase(mysql_fetch_field_direct(result_, place)->name, column)) {
      return values_[place];
    }
  }
  throw Error(ErrorCode::kDatabase, fmt::format("MySQL's answer lacks \"{}\"", column),
              "check that the server is MySQL 8 or MariaDB 10.6, or later");
}

std::string ResultRow::Text(std::string_view column) const {
  return std::string(Get(column).Text());
}

std::int64_t ResultRow::Integer(std::string_view column) const {
  return std::strtoll(Text(column).c_str(), nullptr, 10);
}

Result::Result(MYSQL* handle, MYSQL_RES* rows)
    : rows_(rows),
      rows_affected_(mysql_affected_rows(handle)),
      duplicates_(DuplicatesIn(mysql_info(handle))),
      warnings_(mysql_warning_count(handle)) {}

void Result::ThrowIfFailed() const {
  if (Failed()) {
    throw failure_.ToError();
  }
}

void Result::ThrowIfTransient() const {
  if (failure_.IsTransient()) {
    throw failure_.ToError();
  }
}

std::vector<ResultRow> Result::Rows() const {
  std::vector<ResultRow> rows;
  if (rows_) {
    mysql_data_seek(rows_.get(), 0);
    for (std::vector<Value> values; FetchRow(rows_.get(), values);) {
      rows.emplace_back(rows_.get(), values);
    }
  }
  return rows;
}

ResultRow Result::First() const {
  if (Empty()) {
    throw Error(ErrorCode::kDatabase, "MySQL's answer lacks a row",
                "see the server's log for more");
  }
  std::vector<Value> values;
  mysql_data_seek(rows_.get(), 0);
  FetchRow(rows_.get(), values);
  return {rows_.get(), std::move(values)};
}

bool FetchRow(MYSQL_RES* rows, std::vector<Value>& values) {
  char* const* const texts = mysql_fetch_row(rows);
  if (texts == nullptr) {
    return false;
  }
  const unsigned long* const lengths = mysql_fetch_lengths(rows);
  values.resize(mysql_num_fields(rows));
  for (std::size_t place = 0; place < values.size(); ++place) {
    values[place] = texts[place] == nullptr ? Value::Null() : Value({texts[place], lengths[place]});
  }
  return true;
}

}  // namespace trailgate::mysql
