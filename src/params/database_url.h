#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

// Any of this text may hold a password, so no error repeats it.
namespace trailgate {

// A server as GoldenGate's forms of login give it. Empty parts are left to the client library.
struct ServerParts {
  std::string host;
  std::string port;
  std::string database;
  std::string ssl_mode;
  // An ODBC driver's name or path.
  std::string driver;
};

// The URL with its scheme in lower case; nothing if `text` is not a URL.
[[nodiscard]] std::optional<std::string> AsUrl(std::string_view text, const Location& where);

// Splits host[:port], where an IPv6 address stands in square brackets.
[[nodiscard]] ServerParts ParseHostAndPort(std::string_view text);

[[nodiscard]] std::string ToUrl(const ServerParts& server, const Location& where);

}  // namespace trailgate
