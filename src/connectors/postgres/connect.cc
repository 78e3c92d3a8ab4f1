#include "connectors/postgres/connect.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "base/stop.h"
#include "connectors/postgres/result.h"

namespace trailgate::postgres {
namespace {

// libpq's own complaint about a URL would repeat it, password and all.
void CheckUrl(const DatabaseAddress& address) {
  PQconninfoOption* const options = PQconninfoParse(address.url.c_str(), nullptr);
  bool valid = options != nullptr;
  for (const PQconninfoOption* option = options; valid && option->keyword != nullptr; ++option) {
    const std::string_view keyword = option->keyword;
    const std::string_view value = option->val == nullptr ? "" : option->val;
    // A stray @ or / in a password pushes the rest of it into these parts.
    const bool has_stray_part =
        (keyword == "host" && value.find('@', 1) != std::string::npos) ||
        (keyword == "dbname" && value.find('@') != std::string::npos &&
         address.url.find(value) != std::string::npos) ||
        (keyword == "port" && value.find_first_not_of("0123456789,") != std::string::npos);
    valid = !has_stray_part;
  }
  PQconninfoFree(options);
  if (!valid) {
    throw Error(ErrorCode::kInvalidInput, "this is not a valid PostgreSQL URL",
                "write postgresql://user@host:port/database, with libpq's options after a ?; "
                "percent-encode @ / ? and % in a password",
                address.where);
  }
}

using ConnectionSettings = std::vector<std::pair<std::string, std::string>>;

// What the address's environment says, such as port for PGPORT, of the things that its URL does
// not.
ConnectionSettings SettingsOfEnvironment(const DatabaseAddress& address) {
  ConnectionSettings settings;
  PQconninfoOption* const options = PQconninfoParse(address.url.c_str(), nullptr);
  for (const PQconninfoOption* option = options; option != nullptr && option->keyword != nullptr;
       ++option) {
    for (const auto& [name, value] : address.environment) {
      if (option->val == nullptr && option->envvar != nullptr && name == option->envvar) {
        settings.emplace_back(option->keyword, value);
      }
    }
  }
  PQconninfoFree(options);
  return settings;
}

}  // namespace

PGconn* Connect(const DatabaseAddress& address, bool replication) {
  CheckUrl(address);
  // Later entries win and empty ones are ignored, so the URL overrides the defaults before it.
  ConnectionSettings settings = {
      {"fallback_application_name", "trailgate"},
      {"connect_timeout", "10"},
      {"keepalives_idle", "15"},
      {"keepalives_interval", "5"},
      {"keepalives_count", "6"},
      {"dbname", address.url},
  };
  std::ranges::move(SettingsOfEnvironment(address), std::back_inserter(settings));
  settings.insert(settings.end(), {{"user", address.user},
                                   {"password", address.password},
                                   {"client_encoding", "UTF8"},
                                   {"replication", replication ? "database" : "false"}});
  std::vector<const char*> keywords;
  std::vector<const char*> values;
  for (const auto& [keyword, value] : settings) {
    keywords.push_back(keyword.c_str());
    values.push_back(value.c_str());
  }
  keywords.push_back(nullptr);
  values.push_back(nullptr);

  // libpq gives no code for a failed login. A server that is up before and after one has refused.
  std::string reason;
  for (int attempt = 0; attempt < 2; ++attempt) {
    PGconn* const connection = PQconnectdbParams(keywords.data(), values.data(), 1);
    if (PQstatus(connection) == CONNECTION_OK) {
      return connection;
    }
    reason = OneLine(PQerrorMessage(connection));
    PQfinish(connection);
    ThrowIfStopRequested();
    if (PQpingParams(keywords.data(), values.data(), 1) != PQPING_OK) {
      throw Error(ErrorCode::kUnavailable,
                  fmt::format("cannot reach {}: {}", Describe(address), reason),
                  "check the host and port, and that the server is running", address.where);
    }
  }
  const std::string remedy =
      replication ? "the role needs ALTER ROLE ... REPLICATION, and the server a free slot in "
                    "max_wal_senders"
                  : "check the user, the password, the database's name and pg_hba.conf";
  throw Error(ErrorCode::kLoginRefused,
              fmt::format("cannot log in to {}: {}", Describe(address), reason), remedy,
              address.where);
}

}  // namespace trailgate::postgres
