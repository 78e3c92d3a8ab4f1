#pragma once

#include <functional>
#include <vector>

#include "copy/handover.h"
#include "copy/verify/plan.h"
#include "copy/verify/spool.h"
#include "db/target.h"

namespace trailgate::verify {

// How far a Replicat has come with each of its tables.
struct Applied {
  Checkpoint checkpoint;
  TableLoads loads;
};

// The keys that a Replicat has yet to get changes for.
class InFlight {
 public:
  // Reads the trail from `applied` up to and including the transaction `end`. Throws if that does
  // not come.
  InFlight(const Plan& plan, const Applied& applied, Csn end);

  // Each of these takes an index into the plan's subjects.
  [[nodiscard]] bool TouchesAny(std::size_t subject) const {
    return all_[subject] || keys_.Count(subject) > 0;
  }
  // As a TRUNCATE does, or a change whose key cannot be told.
  [[nodiscard]] bool TouchesAll(std::size_t subject) const { return all_[subject]; }
  void ReadKeys(std::size_t subject, const std::function<void(std::uint64_t hash)>& take) const;

 private:
  Spool keys_;
  std::vector<bool> all_;
};

}  // namespace trailgate::verify
