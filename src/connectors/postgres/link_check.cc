#include "connectors/postgres/link_check.h"

#include <fmt/core.h>

#include <array>
#include <future>
#include <map>
#include <memory>
#include <thread>
#include <vector>

#include "base/stop.h"
#include "connectors/postgres/result.h"

namespace trailgate::postgres {
namespace {

constexpr Milliseconds kCheckPatience{5000};
constexpr Milliseconds kCancelPatience{2000};

// A role that may not see the session's details finds NULL in place of its start.
constexpr std::string_view kFromSession = R"(
  FROM pg_catalog.pg_stat_get_activity(pg_catalog.split_part($1, ' ', 1)::pg_catalog.int4)
  WHERE coalesce(pg_catalog.date_part('epoch', backend_start)::pg_catalog.int8::pg_catalog.text
                 = pg_catalog.split_part($1, ' ', 2), true))";

enum class Answer : std::uint8_t { kNone, kRefused, kNoRow, kRow };

// The same login on the same server, even if the URL lists several.
std::map<std::string, std::string> OptionsLike(PGconn* connection) {
  std::map<std::string, std::string> options;
  PQconninfoOption* const given = PQconninfo(connection);
  for (const auto* option = given; option != nullptr && option->keyword != nullptr; ++option) {
    options[option->keyword] = option->val == nullptr ? "" : option->val;
  }
  PQconninfoFree(given);
  options["host"] = PQhost(connection);
  options["hostaddr"] = PQhostaddr(connection);
  options["port"] = PQport(connection);
  options["replication"] = "false";
  options["connect_timeout"] = "5";
  return options;
}

Answer AskBeside(PGconn* silent, const std::string& sql, const std::string& session) {
  const std::map<std::string, std::string> options = OptionsLike(silent);
  std::vector<const char*> keywords(options.size() + 1);
  std::vector<const char*> values(options.size() + 1);
  std::size_t place = 0;
  for (const auto& [keyword, value] : options) {
    keywords[place] = keyword.c_str();
    values[place++] = value.c_str();
  }
  const std::unique_ptr<PGconn, void (*)(PGconn*)> other(
      PQconnectdbParams(keywords.data(), values.data(), 0), PQfinish);
  if (PQstatus(other.get()) != CONNECTION_OK) {
    const bool is_up = PQpingParams(keywords.data(), values.data(), 0) == PQPING_OK;
    return is_up ? Answer::kRefused : Answer::kNone;
  }
  const char* const parameter = session.c_str();
  PQsendQueryParams(other.get(), sql.c_str(), 1, nullptr, &parameter, nullptr, nullptr, 0);
  while (PQisBusy(other.get()) != 0) {
    if (!WaitUntilReady(PQsocket(other.get()), WaitFor::kInput, kCheckPatience) ||
        PQconsumeInput(other.get()) == 0) {
      return Answer::kNone;
    }
  }
  const Result result(PQgetResult(other.get()));
  if (result.Failed()) {
    return Answer::kRefused;
  }
  return result.Empty() ? Answer::kNoRow : Answer::kRow;
}

}  // namespace

bool IsSessionWorking(PGconn* silent, const std::string& session) {
  const Answer answer = AskBeside(
      silent,
      fmt::format("SELECT {} AND coalesce(wait_event, '') !~* '^(Client|WalSender)'", kFromSession),
      session);
  return answer == Answer::kRow || answer == Answer::kRefused;
}

void EndSession(PGconn* silent, const std::string& session) {
  AskBeside(
      silent,
      fmt::format("SELECT pg_catalog.pg_terminate_backend(pid) {} AND backend_start IS NOT NULL",
                  kFromSession),
      session);
}

// PQcancel() has no time limit of its own.
void CancelCommand(PGconn* connection) {
  const std::shared_ptr<PGcancel> cancel(PQgetCancel(connection), PQfreeCancel);
  std::packaged_task<void()> send([cancel] {
    std::array<char, 256> ignored_error{};
    PQcancel(cancel.get(), ignored_error.data(), ignored_error.size());
  });
  const std::future<void> sent = send.get_future();
  std::thread(std::move(send)).detach();
  sent.wait_for(kCancelPatience);
}

}  // namespace trailgate::postgres
