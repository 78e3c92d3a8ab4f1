#pragma once

#include <memory>
#include <vector>

#include "base/log.h"
#include "connectors/mysql/binlog/log_position.h"
#include "connectors/mysql/capture/view_reader.h"

namespace trailgate::mysql {

using ViewReaders = std::vector<std::unique_ptr<ViewReader>>;

// Opens a view in each reader, and returns the position in the log that they show. Readers whose
// view came out different are removed; one always stays. Throws kUnavailable after `patience`.
[[nodiscard]] binlog::LogPosition OpenPositionedViews(Connection& control, binlog::Naming naming,
                                                      ViewReaders& readers,
                                                      std::optional<Milliseconds> patience,
                                                      Log& log);

}  // namespace trailgate::mysql
