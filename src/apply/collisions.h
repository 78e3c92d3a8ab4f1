#pragma once

#include <vector>

#include "mapping/mapped_row.h"

// What HANDLECOLLISIONS makes of a change that a load has already brought, or overtaken:
//
//   change           finds                 becomes
//   insert           its key taken         an update of that row
//   update           no row                an insert, given a whole image; else a discard
//   update of a key  no row, new key taken an update of the row with the new key
//   update of a key  both keys taken       one row, with the new key and the change's values
//   delete           no row                nothing
namespace trailgate {

struct Collision {
  // Each is written as one, or not at all. The first that the target takes settles it.
  std::vector<std::vector<MappedRow>> remedies;
  // If they all find no row, the change is discarded, and is no error.
  bool or_discard = false;
};

// It has no remedies if the refusal is no collision. `is_whole`: the new image can be inserted.
[[nodiscard]] Collision CollisionOf(const MappedRow& row, Refusal::Kind refusal, bool is_whole,
                                    Storage& storage);

// A write with the same outcome that meets no collision, where there is one; else `row`.
[[nodiscard]] MappedRow WithoutCollision(MappedRow row, bool is_whole);

}  // namespace trailgate
