#pragma once

#include <string>
#include <vector>

#include "copy/loader.h"
#include "model/pattern.h"

namespace trailgate {

inline constexpr const char* kSyncExtract = "EXT1";
inline constexpr const char* kSyncReplicat = "REP1";

// The options of `trailgate sync` that go into the parameter files.
struct SyncScope {
  // Empty for all.
  std::vector<TablePattern> tables;
  std::vector<TablePattern> excluded;
  bool history = false;
};

struct SyncRequest {
  DatabaseAddress source;
  DatabaseAddress target;
  SyncScope scope;
  LoadOptions load{.trusted = LoadOptions::Trusted::kFirst};
  // What follows REPLACEBADCHAR and REPLACEBADDATE in a new Replicat's file. Empty for no rule.
  std::string bad_characters;
  std::string bad_dates;
  bool until_caught_up = false;
};

// The command with these options, the same for any order and letter case.
[[nodiscard]] std::string ToString(const SyncScope& scope);

// What a feed's parameter files amount to.
[[nodiscard]] SyncScope ScopeOf(const Feed& feed);

}  // namespace trailgate
