#pragma once

#include <cstdint>

#include "db/table_definition.h"

namespace trailgate {

// kMysql is MariaDB's too.
enum class Dialect : std::uint8_t { kNone, kPostgres, kMysql, kSqlite };

}  // namespace trailgate
