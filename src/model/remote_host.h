#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "base/error.h"

namespace trailgate {

// RMTHOST: the Manager of another home.
struct RemoteHost {
  std::string host;
  std::uint16_t port = 7809;
  bool compress = false;
  // TIMEOUT: a peer that is silent for this long is taken for dead.
  std::chrono::seconds timeout{30};
  Location where;
};

}  // namespace trailgate
