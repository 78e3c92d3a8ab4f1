#pragma once

#include <memory>

#include "connectors/open.h"

// MySQL's and MariaDB's side of connectors/open.h.
namespace trailgate::mysql {

[[nodiscard]] DatabaseProfile ReadProfile(const DatabaseAddress& address);

}  // namespace trailgate::mysql
