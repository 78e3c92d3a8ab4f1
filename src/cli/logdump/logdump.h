#pragma once

#include <cstdint>
#include <iosfwd>

#include "admin/trail_search.h"

namespace trailgate {

// Returns whether every command succeeded.
[[nodiscard]] bool RunLogdumpScript(std::istream& in, std::ostream& out, std::ostream& errors);

void RunLogdumpInteractively();

struct LogdumpQuery {
  TrailSearch search;
  std::uint64_t limit = UINT64_MAX;
};

// Prints a line for each match. Throws after those that precede damage.
void RunLogdumpQuery(const LogdumpQuery& query, bool json, std::ostream& out);

}  // namespace trailgate
