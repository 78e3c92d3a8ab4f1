#pragma once

#include <memory>

#include "connectors/open.h"

// MySQL's and MariaDB's side of connectors/open.h.
namespace trailgate::mysql {

[[nodiscard]] std::unique_ptr<Target> OpenTarget(const DatabaseAddress& address);
[[nodiscard]] std::unique_ptr<SqlSession> OpenSession(const DatabaseAddress& address);

}  // namespace trailgate::mysql
