#pragma once

#include "connectors/mysql/binlog/log_position.h"
#include "connectors/mysql/connection.h"

namespace trailgate::mysql {

// Throws kGap unless this server's log goes on from `position`, which it returns as one of this
// server. Whether enough of the log is left, the server says when it is asked for it.
[[nodiscard]] binlog::LogPosition ResumeHere(Connection& control, binlog::LogPosition position);

// Throws kGap if MySQL has executed transactions after `position` that its log does not hold.
void RequireNonePurged(Connection& control, const binlog::LogPosition& position);

}  // namespace trailgate::mysql
