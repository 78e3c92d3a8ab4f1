#pragma once

#include <string>

namespace trailgate {

// ACCESSRULE. The first that matches a request decides; it never stands in for authentication.
struct AccessRule {
  // Each may hold wildcards. A sender of trails is the program SERVER.
  std::string program = "*";
  std::string address = "*";
  bool allow = true;
};

}  // namespace trailgate
