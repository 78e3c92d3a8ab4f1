#pragma once

#include <mysql.h>

#include <memory>

#include "db/address.h"

namespace trailgate::mysql {

struct CloseHandle {
  void operator()(MYSQL* handle) const { mysql_close(handle); }
};

using Handle = std::unique_ptr<MYSQL, CloseHandle>;

// Logs in, waiting as the innermost Waiting says. Throws kUnavailable or kLoginRefused.
[[nodiscard]] Handle Connect(const DatabaseAddress& address);

}  // namespace trailgate::mysql
