#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "home/group.h"

namespace trailgate {

// How far the cut-over of a Replicat has come. It lies beside the group's own file.
struct CutoverRecord {
  // These numbers are stored.
  enum class Phase : std::uint8_t {
    // The application has not been let into the target, so everything can be undone.
    kBegun = 1,
    // There is no way but forward.
    kSwitched = 2,
    kDone = 3,
  };

  Phase phase = Phase::kBegun;
  // The source's tables that it may have blocked, and that have not been opened since.
  std::set<TableName> blocked;
  // The groups that replicate in reverse. Empty if there are none, or none yet.
  std::string reverse_extract;
  std::string reverse_replicat;
  // The Replicat's Status::run when it was stopped.
  std::uint32_t last_run = 0;
  // The groups that were running when it began.
  std::vector<std::string> were_running;

  // The Replicat will never run again.
  [[nodiscard]] bool IsReversed() const {
    return phase != Phase::kBegun && !reverse_replicat.empty();
  }
};

[[nodiscard]] std::optional<CutoverRecord> ReadCutoverRecord(const Group& replicat);
void WriteCutoverRecord(const Group& replicat, const CutoverRecord& record);
void RemoveCutoverRecord(const Group& replicat);

// With no way back and no block, starting the Replicat again makes a rehearsal of its cut-over.
[[nodiscard]] std::optional<CutoverRecord> CutoverThatCounts(const Group& replicat);

[[nodiscard]] bool IsReversed(const Group& replicat);

// Throws while the target may hold the application's own writes, which a copy would destroy.
void RequireNotCutOver(const Group& replicat);

// Throws for a Replicat whose changes now flow the other way, and which would send them round.
void RequireNotReversed(const Group& group);

}  // namespace trailgate
