#pragma once

#include <libpq-fe.h>

#include "db/address.h"

namespace trailgate::postgres {

// Logs in, for the replication protocol if asked; the caller owns the result. Throws kUnavailable
// if the server cannot be reached, and kLoginRefused if it says no.
[[nodiscard]] PGconn* Connect(const DatabaseAddress& address, bool replication);

}  // namespace trailgate::postgres
