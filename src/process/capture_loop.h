#pragma once

#include <optional>
#include <vector>

#include "base/clock.h"
#include "home/csn_skip.h"
#include "process/capture_input.h"
#include "process/capture_router.h"

namespace trailgate {

// Maps records from a started input into recovered trails, and acknowledges what all have on disk.
class CaptureLoop {
 public:
  // There is an outlet for each of the settings' trails.
  CaptureLoop(Group& group, CaptureInput& input, const CaptureRouter::Parts& parts,
              std::vector<TrailOutlet> outlets, Log& log);

  // Reads one batch.
  void Step(Milliseconds patience);

  // Returns whether every transaction up to `position` is now durable in each trail that takes it.
  [[nodiscard]] bool MakeDurableThrough(const SourcePosition& position);

  // Each trail starts a new file at its next boundary.
  void RollOver();

 private:
  void Take(const BeginRecord& begin);
  void Take(const RowRecord& row);
  void Take(const TruncateRecord& truncate);
  void Take(const DdlRecord& change);
  void Take(const CommitRecord& commit);
  void Take(const HeartbeatRecord& heartbeat);

  // Of a pump's input.
  [[nodiscard]] TrailPosition ReachedInTrail() const;
  void NoteReached();
  void InheritKey();
  void AppendHeartbeats(bool even_if_unmoved);
  void MakeDurable();
  // With a heartbeat in each trail that is behind, so that no restart reads those changes again.
  void MakeAllDurable();
  // Of the trail that is furthest behind.
  [[nodiscard]] const InputMark& Durable() const;
  void ReportProgress();

  InputOrder order_;
  CsnSkip skip_;
  CaptureInput& input_;
  ChangeTracker& tracker_;
  EventEffects& effects_;
  std::vector<TrailOutlet> outlets_;
  Monitor& monitor_;
  Log& log_;
  DiscardFile discards_;
  CaptureRouter router_;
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
