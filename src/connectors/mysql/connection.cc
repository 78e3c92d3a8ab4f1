#include "connectors/mysql/connection.h"

#include <fmt/core.h>
#include <openssl/ssl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

// These two need mysql.h before them, and the second needs the first.
#include <ma_pvio.h>
#undef MARIADB_TLS
#include <ma_tls.h>

#include <utility>

#include "base/stop.h"
#include "connectors/mysql/waiting.h"

namespace trailgate::mysql {
namespace {

constexpr int kOldestMySql = 80017;
constexpr int kOldestMariaDb = 100600;
constexpr Milliseconds kLoginPatience{10'000};
constexpr Milliseconds kLongWait{15'000};
constexpr Milliseconds kLastChance{2000};

// The server's defaults could change how values read, hide rows or end our work early. Zero and
// impossible dates are allowed because a source may hold them.
constexpr std::string_view kSessionSettings = R"(
  SET NAMES utf8mb4, time_zone = '+00:00', autocommit = 1, completion_type = 0,
    sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES,NO_ENGINE_SUBSTITUTION',
    sql_safe_updates = 0, sql_auto_is_null = 0, sql_big_selects = 1, sql_notes = 1,
    sql_select_limit = 18446744073709551615, sql_quote_show_create = 1, lc_messages = 'en_US',
    group_concat_max_len = 16777216, wait_timeout = 2147483, net_read_timeout = 3600,
    net_write_timeout = 2147483, )";
constexpr std::string_view kMariaDbSettings = R"(
  max_statement_time = 0, idle_transaction_timeout = 0, idle_readonly_transaction_timeout = 0,
  idle_write_transaction_timeout = 0)";
// The log holds a key that the server has generated, even where the catalog is told to hide it.
constexpr std::string_view kMySqlSettings = R"(
  max_execution_time = 0, information_schema_stats_expiry = 0
  /*!80030 , show_gipk_in_create_table_and_information_schema = 1 */)";

constexpr std::string_view kOwnFactsSql = R"(
  SELECT DATABASE() AS db, VERSION() AS version, @@max_allowed_packet AS packet,
    CONNECTION_ID() AS id)";

Handle LogIn(const DatabaseAddress& address) {
  const Waiting waiting({.patience = kLoginPatience});
  return Connect(address);
}

const SSL* TlsOf(const MYSQL* handle) {
  const MARIADB_PVIO* const link = handle->net.pvio;
  if (link == nullptr || link->ctls == nullptr) {
    return nullptr;
  }
  return static_cast<const SSL*>(static_cast<const MARIADB_TLS*>(link->ctls)->ssl);
}

int UnsentBytes(int fd) {
  int bytes = 0;
  ioctl(fd, TIOCOUTQ, &bytes);
  return bytes;
}

}  // namespace

Connection::Connection(const DatabaseAddress& address)
    : address_(address), handle_(LogIn(address)) {
  if (Version() < (IsMariaDb() ? kOldestMariaDb : kOldestMySql)) {
    throw Error(
        ErrorCode::kNotSupported,
        fmt::format("{} has version {}, which is older than {}", Describe(address),
                    mysql_get_server_info(Raw()), IsMariaDb() ? "MariaDB 10.6" : "MySQL 8.0.17"),
        "upgrade the server", address.where);
  }
  PinSettings();
  const Result result = Execute(kOwnFactsSql);
  const ResultRow own = result.First();
  const auto number = static_cast<std::uint64_t>(own.Integer("id"));
  const ListedSession listed =
      FindSession(Execute(kListSessionsSql), number).value_or(ListedSession());
  facts_ = {.name = own.Text("db"),
            .version = own.Text("version"),
            .user = listed.user,
            .server = Raw()->host == nullptr ? "" : Raw()->host};
  session_ = {number, listed.client};
  largest_statement_ = own.Integer("packet");
}

// A server does not notice a closed link while it works or waits, and keeps its locks.
Connection::~Connection() {
  if (abandoned_ || streamed_ || owed_ != Owed::kNothing) {
    // The library would otherwise read all the rows that are left.
    shutdown(mysql_get_socket(Raw()), SHUT_RDWR);
    streamed_.reset();
    EndSession(address_, session_);
  }
}

void Connection::PinSettings() {
  Execute(std::string(kSessionSettings).append(IsMariaDb() ? kMariaDbSettings : kMySqlSettings));
}

Result Connection::Execute(std::string_view sql) {
  Result result = Try(sql);
  result.ThrowIfFailed();
  return result;
}

Result Connection::Try(std::string_view sql) {
  Send(sql);
  Result last;
  while (std::optional<Result> result = NextResult()) {
    last = std::move(*result);
  }
  return last;
}

void Connection::Send(std::string_view sql) {
  if (!Call([&] { return mysql_send_query(Raw(), sql.data(), sql.size()) == 0; })) {
    throw LastFailure(Raw()).ToError();
  }
  owed_ = Owed::kFirstResult;
}

std::optional<Result> Connection::NextResult() {
  if (owed_ == Owed::kNothing) {
    return std::nullopt;
  }
  const bool is_first = std::exchange(owed_, Owed::kNothing) == Owed::kFirstResult;
  MYSQL_RES* rows = nullptr;
  const bool succeeded = Call([&] {
    if (is_first ? mysql_read_query_result(Raw()) != 0 : mysql_next_result(Raw()) != 0) {
      return false;
    }
    rows = mysql_field_count(Raw()) == 0 ? nullptr : mysql_store_result(Raw());
    return rows != nullptr || mysql_field_count(Raw()) == 0;
  });
  if (!succeeded) {
    return Result(LastFailure(Raw()));
  }
  if (mysql_more_results(Raw()) != 0) {
    owed_ = Owed::kMoreResults;
  }
  return Result(Raw(), rows);
}

void Connection::StartRows(std::string_view sql) {
  Send(sql);
  owed_ = Owed::kNothing;
  if (Call([&] { return mysql_read_query_result(Raw()) == 0; })) {
    streamed_.reset(mysql_use_result(Raw()));
  }
  if (!streamed_) {
    throw LastFailure(Raw()).ToError();
  }
}

std::span<const MYSQL_FIELD> Connection::Fields() const {
  return {mysql_fetch_fields(streamed_.get()), mysql_num_fields(streamed_.get())};
}

std::span<const Value> Connection::NextRow() {
  if (!streamed_) {
    return {};
  }
  if (Call([this] { return FetchRow(streamed_.get(), row_); })) {
    return row_;
  }
  const Failure failure = mysql_errno(Raw()) == 0 ? Failure{} : LastFailure(Raw());
  streamed_.reset();
  if (failure.number != 0) {
    throw failure.ToError();
  }
  return {};
}

void Connection::Close(MYSQL_STMT* statement) const noexcept {
  if (abandoned_) {
    shutdown(mysql_get_socket(Raw()), SHUT_RDWR);
  }
  mysql_stmt_close(statement);
}

bool Connection::Call(const std::function<bool()>& call) {
  const auto lacks_room = [this] {
    const SSL* const tls = TlsOf(Raw());
    return tls != nullptr && SSL_want_write(tls);
  };
  const Waiting waiting({.patience = kLongWait,
                         .is_worth_more = [this] { return IsSilenceHarmless(); },
                         .lacks_room = lacks_room});
  if (call()) {
    return true;
  }
  const Failure failure = LastFailure(Raw());
  if (!failure.IsLostLink()) {
    return false;
  }
  abandoned_ = abandoned_ || waiting.RanOutOfPatience() || StopRequested();
  ThrowIfStopRequested();
  if (waiting.RanOutOfPatience()) {
    throw Error(ErrorCode::kUnavailable,
                fmt::format("lost the connection to MySQL: nothing has come from {} for {} seconds",
                            Describe(address_), kLongWait / std::chrono::seconds(1)),
                "check the server and the network");
  }
  throw failure.ToError();
}

// Keepalives see neither a proxy that has frozen nor a link that died with data under way.
bool Connection::IsSilenceHarmless() const {
  const int fd = mysql_get_socket(Raw());
  const int unsent = UnsentBytes(fd);
  // An answer may just have set out, or a slow link may still be carrying the question.
  return IsSessionWorking(address_, session_) || WaitUntilReady(fd, WaitFor::kInput, kLastChance) ||
         UnsentBytes(fd) != unsent;
}

bool Connection::WaitForInput(Milliseconds timeout) const {
  const MARIADB_PVIO* const link = Raw()->net.pvio;
  if (link == nullptr || link->cache_pos < link->cache + link->cache_size) {
    return true;
  }
  if (const SSL* const tls = TlsOf(Raw()); tls != nullptr && SSL_has_pending(tls) != 0) {
    return true;
  }
  return WaitUntilReady(mysql_get_socket(Raw()), WaitFor::kInput, timeout);
}

}  // namespace trailgate::mysql
