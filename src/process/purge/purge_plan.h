#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "base/clock.h"
#include "home/group.h"
#include "params/manager_settings.h"

namespace trailgate {

// What may be purged from one trail now.
struct PurgePlan {
  std::filesystem::path trail;
  // The files numbered below this one may go.
  std::uint32_t keep_from = 0;
  // Why `keep_from` cannot go too.
  std::string reason;
  // The reason is a reader, or the lack of one: the rules alone would let more go.
  bool held_back = false;
  // Of each reader, for the operator.
  std::vector<std::string> needs;
};

// The trails with files that `rule` names.
[[nodiscard]] std::vector<std::filesystem::path> TrailsOf(const PurgeRule& rule);

// Where several of the `rules` name the trail, a file stays if any of them keeps it.
[[nodiscard]] PurgePlan PlanPurge(const std::filesystem::path& trail,
                                  const std::vector<PurgeRule>& rules,
                                  const std::vector<Group>& groups, Timestamp now);

}  // namespace trailgate
