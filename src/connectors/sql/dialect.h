#pragma once

#include <cstdint>

#include "model/table_definition.h"

namespace trailgate {

// kMysql is MariaDB's too. Trails store these numbers.
enum class Dialect : std::uint8_t { kNone, kPostgres, kMysql, kSqlite };

}  // namespace trailgate
