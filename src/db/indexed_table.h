#pragma once

#include <cstddef>
#include <set>

#include "db/catalog.h"

namespace trailgate {

// A table as a database stores it, unlike one that is published or only foreseen.
struct IndexedTable : TargetTable {
  // The columns that come first in an index of all its rows, unique or not.
  std::set<std::size_t> leading_columns;
};

}  // namespace trailgate
