#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "base/clock.h"
#include "mapping/capture_rules.h"
#include "mapping/change_tracker.h"
#include "process/capture_input.h"
#include "process/flow_tally.h"
#include "process/trail_outlet.h"

namespace trailgate {

// Maps records from a started input into recovered trails, and acknowledges what all have on disk.
class CaptureLoop {
 public:
  // There is an outlet for each of the settings' trails.
  CaptureLoop(const Group& group, CaptureInput& input, ChangeTracker& tracker, CaptureRules& rules,
              std::vector<TrailOutlet> outlets, Monitor& monitor);

  // Reads one batch.
  void Step(Milliseconds patience);

  // Returns whether every transaction up to `position` is now durable in each trail that takes it.
  [[nodiscard]] bool MakeDurableThrough(const SourcePosition& position);

  // Each trail starts a new file at its next boundary.
  void RollOver();

 private:
  // One statement's way from a table to a trail.
  struct Branch {
    CaptureRules::Output* output = nullptr;
    TrailOutlet* outlet = nullptr;
    std::size_t flow = 0;
  };

  void Take(const BeginRecord& begin);
  void Take(const RowRecord& row);
  void Take(const TruncateRecord& truncate);
  void Take(const CommitRecord& commit);
  void Take(const HeartbeatRecord& heartbeat);
  [[nodiscard]] const std::vector<Branch>& BranchesOf(const TableSchema& table);
  // False if the open transaction is skipped, or the branch's trail has it already.
  [[nodiscard]] bool Enter(const Branch& branch);

  void InheritKey();
  void AppendHeartbeats(bool even_if_unmoved);
  void MakeDurable();
  // Of the trail that is furthest behind.
  [[nodiscard]] const InputMark& Durable() const;
  void ReportProgress();

  InputOrder order_;
  Csn skip_through_;
  CaptureInput& input_;
  ChangeTracker& tracker_;
  CaptureRules& rules_;
  std::vector<TrailOutlet> outlets_;
  Monitor& monitor_;
  FlowTally tally_;
  // The rules keep these schemas alive.
  std::unordered_map<const TableSchema*, std::vector<Branch>> branches_;
  RecordBatch batch_;
  BeginRecord transaction_;
  // The input's last transaction boundary.
  InputMark reached_;
  std::optional<Activity> activity_;
  std::size_t rows_since_heartbeat_ = 0;
  Deadline next_heartbeat_;
  Deadline next_sync_;
};

}  // namespace trailgate
