#include "connectors/postgres/connection.h"

#include <fmt/format.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>

#include "base/stop.h"
#include "base/text.h"
#include "connectors/postgres/connect.h"
#include "connectors/postgres/link_check.h"
#include "connectors/postgres/value_settings.h"
#include "db/connection_reuse.h"

namespace trailgate::postgres {
namespace {

constexpr int kOldestVersion = 110000;
constexpr Milliseconds kLongWait{15'000};
constexpr Milliseconds kLastChance{2000};
constexpr std::size_t kLargeMessageBytes = std::size_t{64} << 10;

// A role or a database may also set these, and so hide rows or end our work early.
constexpr auto kSessionSettings = std::to_array<Setting>({
    {"row_security", "off"},
    {"client_min_messages", "warning"},
    {"default_transaction_isolation", "read committed"},
    {"default_transaction_read_only", "off"},
    {"statement_timeout", "0"},
    {"lock_timeout", "0"},
    {"idle_in_transaction_session_timeout", "0"},
    {"jit", "off"},
    // Without these, the server would keep a vanished client's locks and slot for two hours.
    {"tcp_keepalives_idle", "15"},
    {"tcp_keepalives_interval", "5"},
    {"tcp_keepalives_count", "6"},
});

// One statement, as older servers refuse a semicolon on a replication connection.
std::string SetAllSql(std::span<const Setting> settings) {
  std::string sql;
  for (const auto& [name, value] : settings) {
    sql += fmt::format("{} pg_catalog.set_config('{}', '{}', false)", sql.empty() ? "SELECT" : ",",
                       name, value);
  }
  return sql;
}

int SendWithParameters(PGconn* connection, const std::string& sql,
                       const std::vector<std::string>& parameters) {
  std::vector<const char*> values;
  values.reserve(parameters.size());
  for (const std::string& parameter : parameters) {
    values.push_back(parameter.c_str());
  }
  return PQsendQueryParams(connection, sql.c_str(), static_cast<int>(values.size()), nullptr,
                           values.data(), nullptr, nullptr, 0);
}

std::string ReuseKeyOf(const DatabaseAddress& address) {
  std::string key = fmt::format("{}\n{}\n{}", address.url, address.user, address.password);
  for (const auto& [name, value] : address.environment) {
    key += fmt::format("\n{}={}", name, value);
  }
  return key;
}

int UnsentBytes(const PGconn* connection) {
  int bytes = 0;
  ioctl(PQsocket(connection), TIOCOUTQ, &bytes);
  return bytes;
}

}  // namespace

Connection::Connection(const DatabaseAddress& address, Purpose purpose)
    : reuse_key_(purpose == Purpose::kReplication ? "" : ReuseKeyOf(address)),
      connection_(std::static_pointer_cast<PGconn>(ConnectionReuse::Take(reuse_key_))) {
  // A server that has ended the session has said so.
  if (connection_ == nullptr || WaitUntilReady(PQsocket(Raw()), WaitFor::kInput, {})) {
    connection_.reset(Connect(address, purpose == Purpose::kReplication), PQfinish);
  }
  if (Version() < kOldestVersion) {
    throw Error(ErrorCode::kNotSupported,
                fmt::format("{} is older than PostgreSQL 11", Describe(address)),
                "upgrade the server", address.where);
  }
  PQsetNoticeReceiver(Raw(), OnNotice, this);
  PQsetnonblocking(Raw(), 1);
  PinSettings(purpose);
}

// A server does not notice a closed link while it works or waits, and keeps its locks and slot.
Connection::~Connection() {
  if (PQtransactionStatus(Raw()) == PQTRANS_ACTIVE) {
    CancelCommand(Raw());
  } else if (ConnectionReuse::IsOn() && !reuse_key_.empty()) {
    OfferForReuse();
  }
}

void Connection::OfferForReuse() try {
  opening_.clear();
  if (std::uncaught_exceptions() == 0 && !InTransaction() &&
      PQpipelineStatus(Raw()) == PQ_PIPELINE_OFF && !Try("DISCARD ALL").Failed()) {
    PQsetNoticeReceiver(
        Raw(), [](void* /*self*/, const PGresult* /*notice*/) {}, nullptr);
    ConnectionReuse::Keep(reuse_key_, connection_);
  }
} catch (const std::exception&) {
  return;  // it is closed
}

void Connection::PinSettings(Purpose purpose) {
  std::vector<Setting> settings(kValueSettings.begin(), kValueSettings.end());
  settings.insert(settings.end(), kSessionSettings.begin(), kSessionSettings.end());
  if (purpose != Purpose::kWriting) {
    settings.emplace_back("search_path", "pg_catalog, pg_temp");
  }
  if (Version() >= 140000) {
    settings.emplace_back("idle_session_timeout", "0");
  }
  if (Version() >= 170000) {
    settings.emplace_back("transaction_timeout", "0");
  }
  // Such a database holds bytes of no known encoding, which can only be passed on as they are.
  if (std::string_view(PQparameterStatus(Raw(), "server_encoding")) == "SQL_ASCII") {
    settings.emplace_back("client_encoding", "SQL_ASCII");
  }
  session_ = Execute(SetAllSql(settings) + ',' + kOwnSessionSql).First().Text("session");
}

DatabaseFacts Connection::Facts() const {
  const char* const version = PQparameterStatus(Raw(), "server_version");
  return {.name = Database(),
          .version = version == nullptr ? "" : version,
          .user = User(),
          .server = PQhost(Raw())};
}

bool Connection::IsSuperuser() const {
  const char* const setting = PQparameterStatus(Raw(), "is_superuser");
  return setting != nullptr && std::string_view(setting) == "on";
}

Result Connection::Execute(const std::string& sql, const std::vector<std::string>& parameters) {
  Result result = Try(sql, parameters);
  if (result.Failed()) {
    throw result.ToError();
  }
  return result;
}

Result Connection::ExecuteOften(const std::string& sql, const std::vector<std::string>& parameters,
                                std::string_view first) {
  auto known = prepared_.find(sql);
  if (known == prepared_.end()) {
    const std::string name = fmt::format("trailgate_query_{}", prepared_.size());
    Execute(fmt::format("{} PREPARE {} AS {}", first, name, sql));
    known = prepared_.emplace(sql, name).first;
  }
  std::vector<std::string> literals(parameters.size());
  std::ranges::transform(parameters, literals.begin(), Literal);
  const std::string_view keep_plan =
      Version() >= 120000 ? "SET LOCAL plan_cache_mode = force_generic_plan;" : "";
  const std::string arguments =
      literals.empty() ? "" : fmt::format("({})", fmt::join(literals, ", "));
  return Execute(fmt::format("{} {} EXECUTE {}{}", first, keep_plan, known->second, arguments));
}

// NOLINTNEXTLINE(readability-make-member-function-const): a statement changes the session
Result Connection::Try(const std::string& sql, const std::vector<std::string>& parameters) {
  if (parameters.empty()) {
    const bool opens = !opening_.empty() && !InTransaction();
    Check(PQsendQuery(Raw(), opens ? (opening_ + sql).c_str() : sql.c_str()));
    return FinishCommand();
  }
  Check(SendWithParameters(Raw(), sql, parameters));
  return FinishCommand();
}

// NOLINTNEXTLINE(readability-make-member-function-const): a statement changes the session
void Connection::ForEachRow(const std::string& sql, const std::vector<std::string>& parameters,
                            const std::function<void(const ResultRow&)>& take) {
  Check(SendWithParameters(Raw(), sql, parameters));
  PQsetSingleRowMode(Raw());
  Flush();
  Result result = NextResult();
  for (; result.Exists() && result.Status() == PGRES_SINGLE_TUPLE; result = NextResult()) {
    take(result.First());
  }
  std::ignore = FinishCommand();
  if (result.Failed()) {
    throw result.ToError();
  }
}

Result Connection::RunUserStatement(const std::string& sql) {
  const std::string encoding = PQparameterStatus(Raw(), "client_encoding");
  Check(PQsendQuery(Raw(), sql.c_str()));
  Flush();
  Result result = FinishWithFirstRow();
  result.ThrowIfTransient();
  if (InTransaction()) {
    Result ending = Try("COMMIT");
    result = std::move(result.Failed() ? result : ending);
  }
  Execute(
      fmt::format("{}; SET client_encoding = {}", SetAllSql(kValueSettings), Literal(encoding)));
  return result;
}

void Connection::Check(int status) const {
  if (status <= 0) {
    throw Error(ErrorCode::kUnavailable,
                "lost the connection to PostgreSQL: " + OneLine(PQerrorMessage(Raw())),
                "check the server and the network");
  }
}

void Connection::Flush() const {
  // The server may be unable to read until we have taken its answers.
  int unsent = PQflush(Raw());
  while (unsent == 1) {
    Wait(WaitFor::kInputOrRoom, kLongWait);
    Check(PQconsumeInput(Raw()));
    unsent = PQflush(Raw());
  }
  Check(unsent == 0 ? 1 : 0);
}

Result Connection::NextResult() const {
  while (!WaitForResult(kLongWait)) {
  }
  return Result(PQgetResult(Raw()));
}

Result Connection::FinishCommand() const {
  Flush();
  Result last;
  for (Result result = NextResult(); result.Exists(); result = NextResult()) {
    const ExecStatusType status = result.Status();
    if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT || status == PGRES_COPY_BOTH) {
      return result;
    }
    if (!last.Exists() || !last.Failed()) {
      last = std::move(result);
    }
  }
  return last;
}

Result Connection::FinishWithFirstRow() const {
  PQsetSingleRowMode(Raw());
  Result first;
  for (Result result = NextResult(); result.Exists(); result = NextResult()) {
    if (result.Status() == PGRES_COPY_IN || result.Status() == PGRES_COPY_OUT) {
      throw Error(ErrorCode::kNotSupported, "SQLEXEC cannot COPY from STDIN or to STDOUT",
                  "name a file on the server, or use INSERT");
    }
    if (!first.Exists() || (result.Failed() && !first.Failed())) {
      first = std::move(result);
    }
  }
  return first;
}

bool Connection::WaitForResult(Milliseconds timeout) const {
  if (PQisBusy(Raw()) != 0) {
    WaitForInput(timeout);
  }
  return PQisBusy(Raw()) == 0;
}

bool Connection::WaitForInput(Milliseconds timeout) const {
  const bool has_input = Wait(WaitFor::kInput, timeout);
  if (has_input) {
    Check(PQconsumeInput(Raw()));
  }
  return has_input;
}

// libpq has no setting for it, and keeps the room that its longest message has needed.
void Connection::EnlargeInputBuffer() {
  Execute("SELECT pg_catalog.repeat(' ', 200000)");
}

bool Connection::Wait(WaitFor what, Milliseconds timeout) const {
  const bool ready = WaitUntilReady(PQsocket(Raw()), what, timeout);
  silence_ = ready ? Milliseconds(0) : silence_ + timeout;
  if (silence_ >= kLongWait) {
    silence_ = {};
    CheckSilentLink(what);
  }
  return ready;
}

// Keepalives see neither a proxy that has frozen nor a link that died with data under way.
void Connection::CheckSilentLink(WaitFor what) const {
  const int unsent = UnsentBytes(Raw());
  // An answer may just have set out, or a slow link may still be carrying the question.
  if ((!session_.empty() && IsSessionWorking(Raw(), session_)) ||
      WaitUntilReady(PQsocket(Raw()), what, kLastChance) || UnsentBytes(Raw()) != unsent) {
    return;
  }
  if (!session_.empty()) {
    EndSession(Raw(), session_);
  }
  throw Error(
      ErrorCode::kUnavailable,
      fmt::format("lost the connection to PostgreSQL: nothing has come from {} for {} seconds",
                  PQhost(Raw()), kLongWait / std::chrono::seconds(1)),
      "check the server and the network");
}

Connection::CopyData Connection::TakeCopyData(Storage& storage) const {
  char* buffer = nullptr;
  const int length = PQgetCopyData(Raw(), &buffer, 1);
  if (length <= 0) {
    Check(length == -2 ? 0 : 1);
    return {.ended = length == -1};
  }
  const std::string_view message(buffer, static_cast<std::size_t>(length));
  if (message.size() >= kLargeMessageBytes) {
    storage.Keep(std::shared_ptr<void>(buffer, PQfreemem), message.size());
    return {.message = message};
  }
  const std::unique_ptr<void, void (*)(void*)> owner(buffer, PQfreemem);
  return {.message = storage.Copy(message)};
}

void Connection::OnNotice(void* self, const PGresult* notice) {
  const char* const state = PQresultErrorField(notice, PG_DIAG_SQLSTATE);
  const char* const function = PQresultErrorField(notice, PG_DIAG_SOURCE_FUNCTION);
  if (state != nullptr && state == sql_state::kNotInPrerequisiteState && function != nullptr &&
      std::string_view(function) == "LoadPublications") {
    static_cast<Connection*>(self)->warning_ = OneLine(PQresultErrorMessage(notice));
  }
}

std::string Identifier(std::string_view name) {
  return Quoted(name, '"');
}

std::string Identifier(const TableName& table) {
  return Identifier(table.schema) + '.' + Identifier(table.name);
}

std::string Literal(std::string_view text) {
  return Quoted(text, '\'');
}

}  // namespace trailgate::postgres
