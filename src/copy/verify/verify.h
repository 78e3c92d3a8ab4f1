#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/log.h"
#include "copy/verify/report.h"
#include "db/address.h"
#include "model/pattern.h"

namespace trailgate::verify {

struct Options {
  // A Replicat, or an Extract for each Replicat of the home that it feeds.
  std::string group;
  bool repair = false;
  // Of source or target tables. None means all.
  std::vector<TablePattern> tables;
  // Needed if the Extract is in another home.
  std::optional<DatabaseAddress> source;
};

// Compares each target table with the mapping of its sources, while both change. Throws if there is
// nothing to compare; any later failure is in a report.
[[nodiscard]] std::vector<ReplicatReport> Verify(const Options& options, Log& log);

}  // namespace trailgate::verify
