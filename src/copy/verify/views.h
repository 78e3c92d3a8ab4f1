#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "copy/verify/in_flight.h"
#include "db/snapshot.h"

namespace trailgate::verify {

// Snapshots of a source and its target, with what lies between them.
class Views {
 public:
  // Of one moment, if the Replicat runs and can be brought to it. Otherwise the target's is the
  // older, and changes may be in flight. `plan` and `log` must outlive the result.
  [[nodiscard]] static std::unique_ptr<Views> OfFlowingTables(const Plan& plan, Log& log);

  // For tables to which nothing is being applied.
  [[nodiscard]] static std::unique_ptr<Views> OfHeldTables(const Plan& plan, Log& log);

  Views(const Plan& plan, Log& log);

  [[nodiscard]] Snapshot& Source() const { return *source_; }
  [[nodiscard]] Snapshot& Target() const { return *target_; }
  [[nodiscard]] std::size_t ReaderCount() const;

  // Why the target's snapshot may show this table half filled; empty if it does not.
  [[nodiscard]] std::optional<Error> Unsettled(const Subject& subject) const;

  // The Replicat runs, but does not stand still when it is asked to.
  [[nodiscard]] bool ReplicatIsStuck() const { return is_stuck_; }

  // Null if nothing can be in flight. The first call reads the trail; any thread may make it.
  [[nodiscard]] const InFlight* Pending();

 private:
  [[nodiscard]] bool TryAtOneMoment();
  // Empty if the source gave no snapshot in time.
  [[nodiscard]] std::optional<bool> TryWhilePaused(Milliseconds source_patience);
  void OpenSource(Milliseconds patience);
  // Returns how far the Replicat had come just before.
  Applied OpenTarget();

  const Plan& plan_;
  Log& log_;
  std::size_t readers_;
  std::unique_ptr<Snapshot> source_;
  std::unique_ptr<Snapshot> target_;
  // From before and after the target's snapshot was taken.
  TableLoads loads_before_;
  TableLoads loads_after_;
  bool tables_are_held_ = false;
  bool is_stuck_ = false;

  std::mutex mutex_;
  // Set if the target's snapshot is the older.
  std::optional<Applied> applied_;
  std::optional<InFlight> pending_;
  std::optional<Error> pending_failure_;
};

}  // namespace trailgate::verify
