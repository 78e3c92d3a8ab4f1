#pragma once

#include <cstdint>

#include "connectors/sqlite/database.h"

namespace trailgate::sqlite {

// A number that changes when another connection commits. Asking takes no lock that a writer could
// meet, so an idle Extract is never in the application's way.
[[nodiscard]] std::int64_t CommitCount(const Database& database);

// Throws kUnavailable if the path now leads to another file, or to none.
void RequireSameFile(const Database& database);

}  // namespace trailgate::sqlite
