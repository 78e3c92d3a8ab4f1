#pragma once

#include <string>

#include "connectors/postgres/connection.h"

// What every session that writes replicated rows sets first.
namespace trailgate::postgres {

// Turns off ordinary triggers, cascades and foreign keys: the source has run its own. Returns false
// if the login may not. Either way, a cut-over's block lets the session through.
bool TakeReplicaRole(Connection& connection);

// Returns the level of synchronous_commit, which is not off.
std::string MakeCommitsDurable(Connection& connection);

}  // namespace trailgate::postgres
