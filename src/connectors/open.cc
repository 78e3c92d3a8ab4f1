#include "connectors/open.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "connectors/postgres/postgres.h"
#include "connectors/sqlite/sqlite_target.h"

namespace trailgate {
namespace {

struct Connector {
  std::string_view scheme;
  decltype(&OpenTarget) open_target;
  decltype(&OpenSession) open_session;
  // These are null for an engine that is only a target.
  decltype(&OpenCaptureSetup) open_capture_setup;
  decltype(&OpenSource) open_source;
};

constexpr std::array<Connector, 3> kConnectors = {{
    {"postgresql:", postgres::OpenTarget, postgres::OpenSession, postgres::OpenCaptureSetup,
     postgres::OpenSource},
    {"postgres:", postgres::OpenTarget, postgres::OpenSession, postgres::OpenCaptureSetup,
     postgres::OpenSource},
    {"sqlite:", sqlite::OpenTarget, sqlite::OpenSession, nullptr, nullptr},
}};

const Connector& ConnectorFor(const DatabaseAddress& address) {
  const auto* const found = std::ranges::find_if(kConnectors, [&](const Connector& connector) {
    return address.url.starts_with(connector.scheme);
  });
  if (found == kConnectors.end()) {
    throw Error(
        ErrorCode::kNotSupported, fmt::format("there is no connector for {}", Describe(address)),
        "write postgresql://user@host:port/database, or sqlite:FILE for a target", address.where);
  }
  return *found;
}

const Connector& SourceConnectorFor(const DatabaseAddress& address) {
  const Connector& connector = ConnectorFor(address);
  if (connector.open_source == nullptr) {
    throw Error(ErrorCode::kNotSupported,
                fmt::format("{} can be a target, but not a source", Describe(address)),
                "name a PostgreSQL database", address.where);
  }
  return connector;
}

}  // namespace

std::optional<Csn> ParseCsn(const std::string& text) {
  Csn csn = 0;
  return absl::SimpleAtoi(text, &csn) ? csn : postgres::ParseCsn(text);
}

void CheckLogin(const DatabaseAddress& address) {
  ConnectorFor(address).open_target(address);
}

std::unique_ptr<CaptureSetup> OpenCaptureSetup(const DatabaseAddress& address, Log& log) {
  return SourceConnectorFor(address).open_capture_setup(address, log);
}

std::unique_ptr<Source> OpenSource(const DatabaseAddress& address, SourceOptions options,
                                   Log& log) {
  return SourceConnectorFor(address).open_source(address, std::move(options), log);
}

std::unique_ptr<Target> OpenTarget(const DatabaseAddress& address) {
  return ConnectorFor(address).open_target(address);
}

std::unique_ptr<SqlSession> OpenSession(const DatabaseAddress& address) {
  return ConnectorFor(address).open_session(address);
}

}  // namespace trailgate
