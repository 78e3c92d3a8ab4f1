#pragma once

#include <optional>
#include <vector>

#include "base/clock.h"
#include "db/source.h"
#include "mapping/capture_rules.h"
#include "mapping/change_tracker.h"
#include "process/trail_outlet.h"

namespace trailgate {

// Maps records from a started source into recovered trails, and acknowledges what all have on disk.
class CaptureLoop {
 public:
  // There is an outlet for each of the settings' trails.
  CaptureLoop(Source& source, ChangeTracker& tracker, CaptureRules& rules,
              std::vector<TrailOutlet> outlets);

  // Reads one batch. An idle source's position is made durable at once if it has reached `wanted`.
  void Step(std::optional<Csn> wanted);

  // Every transaction up to here is durable in each trail that takes it.
  [[nodiscard]] const SourcePosition& Durable() const;

 private:
  void Take(const BeginRecord& begin);
  void Take(const RowRecord& row);
  void Take(const TruncateRecord& truncate);
  void Take(const CommitRecord& commit);
  void Take(const HeartbeatRecord& heartbeat);
  // Null if the output's trail has this transaction already.
  [[nodiscard]] TrailOutlet* OutletFor(const CaptureRules::Output& output);
  void MakeDurable();

  Source& source_;
  ChangeTracker& tracker_;
  CaptureRules& rules_;
  std::vector<TrailOutlet> outlets_;
  RecordBatch batch_;
  // The source's last transaction boundary.
  SourcePosition reached_;
  std::size_t rows_since_heartbeat_ = 0;
  Deadline next_heartbeat_;
  Deadline next_sync_;
};

}  // namespace trailgate
