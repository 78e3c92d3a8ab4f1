#pragma once

#include <string>

#include "connectors/postgres/connection.h"

// The sessions of one DatabaseAddress::seat know each other by an advisory lock that they share.
namespace trailgate::postgres {

// Does nothing if `seat` is empty.
void MarkSeatSession(Connection& connection, const std::string& seat);

void EndOtherSeatSessions(Connection& connection, const std::string& seat);

}  // namespace trailgate::postgres
