#pragma once

#include <functional>

#include "connectors/open.h"

namespace trailgate {

// How commands reach a database: the functions of connectors/open.h, or a test's own.
struct Connectors {
  std::function<decltype(CheckLogin)> check_login;
  std::function<decltype(OpenCaptureSetup)> open_capture_setup;
  std::function<decltype(OpenTarget)> open_target;
};

}  // namespace trailgate
