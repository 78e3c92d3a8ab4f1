#pragma once

#include <vector>

#include "copy/handover.h"

namespace trailgate {

// What LOADNEWTABLES has to do about a feed's tables as they are now.
struct TableNeeds {
  // Never loaded, or not to the end.
  std::vector<TableFlow> unfinished;
  // Mirrors of tables some of whose rows the log has missed.
  std::vector<TableFlow> stale;
  // The same, but they may hold rows that the source does not, and so are not emptied unasked.
  std::vector<TableFlow> stale_with_own_rows;
  // An unfinished load has lost its source.
  bool some_have_vanished = false;

  [[nodiscard]] bool HasLoads() const { return !unfinished.empty() || !stale.empty(); }
};

[[nodiscard]] TableNeeds FindTableNeeds(const Feed& feed, CaptureSetup& source,
                                        const std::map<TableName, Csn>& starts);

// Throws if the Replicat would pass over the changes of a table that has rows, and that it could
// therefore never load.
void RequireNoUnloadedRows(const Feed& feed, Target& target);

}  // namespace trailgate
