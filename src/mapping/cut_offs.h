#pragma once

#include <limits>
#include <map>

#include "db/table_load.h"

namespace trailgate {

// For each pair of tables, the last transaction whose changes are passed over: a load has put them
// in the target already, or will.
struct CutOffs {
  static constexpr Csn kEverything = std::numeric_limits<Csn>::max();

  std::map<TablePair, Csn> pairs;
  Csn others = 0;

  [[nodiscard]] Csn Of(const TablePair& pair) const {
    const auto found = pairs.find(pair);
    return found == pairs.end() ? others : found->second;
  }
};

}  // namespace trailgate
