#pragma once

#include <vector>

#include "connectors/sql/alteration.h"

namespace trailgate::sql {

// The foreign keys that an engine which checks them would not let an alteration pass.
struct LinkMoves {
  // To be dropped before it.
  std::vector<PresentTable::Link> removed;
  // Those of them that the source still has, under the names that hold after it.
  std::vector<PresentTable::Link> restored;
};

// With `frees_table`, all that other tables have to this one are among them.
[[nodiscard]] LinkMoves MoveLinks(const PresentTable& table, const Alteration& change, Dialect to,
                                  bool frees_table);

}  // namespace trailgate::sql
