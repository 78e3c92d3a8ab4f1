#pragma once

#include <string>
#include <vector>

#include "connectors/postgres/connection.h"

namespace trailgate::postgres {

// CaptureSetup::RemoveAll().
[[nodiscard]] std::vector<std::string> RemoveCaptureObjects(Connection& connection);

}  // namespace trailgate::postgres
