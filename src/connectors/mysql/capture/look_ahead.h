#pragma once

#include <vector>

#include "connectors/mysql/binlog/log_position.h"
#include "connectors/mysql/capture/live_server.h"
#include "connectors/mysql/ddl/outline.h"
#include "model/ddl.h"

namespace trailgate::mysql {

using LaterChanges = std::vector<std::pair<Csn, Ddl>>;

// The schema changes from `position` to the end of the log, which `seen` follows.
[[nodiscard]] LaterChanges ReadLater(const binlog::LogPosition& position, Connection& connection,
                                     LiveServer& server, ddl::Outline& seen);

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
