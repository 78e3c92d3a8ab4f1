#pragma once

#include <vector>

#include "admin/trail_search.h"
#include "syntax/cursor.h"

namespace trailgate {

// What the FILTER commands so far let through.
class RecordFilter {
 public:
  // Takes what follows FILTER.
  void Change(Cursor& arguments);

  [[nodiscard]] bool Passes(const TrailChange& change) const;

 private:
  std::vector<ChangeTest> included_;
  std::vector<ChangeTest> excluded_;
  bool needs_all_ = false;
  bool enabled_ = true;
};

}  // namespace trailgate
