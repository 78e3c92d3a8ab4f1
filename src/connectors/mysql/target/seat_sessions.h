#pragma once

#include "connectors/mysql/connection.h"

// Named locks cannot be shared, so each session of one DatabaseAddress::seat takes the first that
// is free of a numbered row of them.
namespace trailgate::mysql {

// Does nothing if its address has no seat.
void MarkSeatSession(Connection& connection);

void EndOtherSeatSessions(Connection& connection);

}  // namespace trailgate::mysql
