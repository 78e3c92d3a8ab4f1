#pragma once

#include <memory>

#include "connectors/open.h"

// MySQL's and MariaDB's side of connectors/open.h.
namespace trailgate::mysql {}  // namespace trailgate::mysql
