#pragma once

#include <vector>

#include "base/log.h"
#include "model/access_rule.h"
#include "remote/route.h"
#include "remote/server.h"

namespace trailgate::remote {

// Takes a connection through TLS, ACCESSRULE and authentication to the route that it asks for.
class Router {
 public:
  Router(std::vector<Route> routes, std::vector<AccessRule> rules, Log& log);

  // Any number of threads may call this at once.
  void Serve(Connection& connection) const;

 private:
  void Dispatch(Connection& connection, TlsStream& stream) const;

  TlsContext tls_;
  std::vector<Route> routes_;
  std::vector<AccessRule> rules_;
  Log& log_;
};

}  // namespace trailgate::remote
