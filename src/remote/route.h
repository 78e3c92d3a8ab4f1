#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "remote/http.h"
#include "remote/peers.h"

namespace trailgate::remote {

// What ACCESSRULE calls another home.
inline constexpr std::string_view kSenderProgram = "SERVER";

// A request that ACCESSRULE has let through.
struct Call {
  const HttpRequest& request;
  TlsStream& stream;
  // Empty only on a route that does its own authentication.
  const std::optional<Trust>& caller;
};

// One thing that Manager's port does.
struct Route {
  std::string_view method;
  std::string_view target;
  // What ACCESSRULE's PROG calls its clients.
  std::string_view program;
  // The handler checks a secret in the request, so its caller need not be trusted yet.
  bool authenticates = false;
  // Writes the response, or throws HttpRefusal. It may keep the connection for as long as it likes.
  std::function<void(const Call& call)> serve;
};

}  // namespace trailgate::remote
