#pragma once

#include <vector>

#include "connectors/mysql/binlog/log_position.h"
#include "connectors/mysql/capture/live_server.h"
#include "connectors/mysql/ddl/outline.h"

namespace trailgate::mysql {

// A foreign key that is gone, and of which the log says only the name.
struct LostKey {
  TableName child;
  // Of the statement that dropped it.
  Csn until = 0;
};

// Takes `outline`, which has just been read from the catalog, back to `position`, by reading the
// log from there. A database that has had DDL since keeps only its foreign keys, and is not exact.
[[nodiscard]] std::vector<LostKey> TakeBack(ddl::Outline& outline,
                                            const binlog::LogPosition& position,
                                            Connection& connection, LiveServer& server);

}  // namespace trailgate::mysql
