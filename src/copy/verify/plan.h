#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "base/log.h"
#include "copy/verify/subject.h"

namespace trailgate::verify {

enum class Purpose : std::uint8_t { kCompare, kRepair };

// What to compare, and how.
struct Plan {
  // The feed with its statements made harmless: no event has an action, and a SQLEXEC call runs
  // only if it is needed and cannot write. Filters by CSN are gone.
  Feed feed;
  DatabaseFacts source;
  // In order of name.
  std::vector<Subject> subjects;
};

// Has a subject for each target table of which `wanted` takes a flow. Changes nothing.
[[nodiscard]] Plan MakePlan(const Feed& feed, const std::function<bool(const TableFlow&)>& wanted,
                            Purpose purpose, Log& log);

}  // namespace trailgate::verify
