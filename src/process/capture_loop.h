#pragma once

#include <optional>

#include "base/clock.h"
#include "db/source.h"
#include "mapping/capture_rules.h"
#include "trail/trail.h"

namespace trailgate {

// Moves records from a started source into a recovered trail, and acknowledges what is durable.
class CaptureLoop {
 public:
  CaptureLoop(Source& source, CaptureRules& rules, TrailWriter& trail, SourcePosition start);

  // Reads one batch. An idle source's position is made durable at once if it has reached `wanted`.
  void Step(std::optional<Csn> wanted);

  // Every transaction up to this one is durable in the trail.
  [[nodiscard]] Csn Durable() const { return durable_; }

 private:
  void Append(const Record& record);
  void AppendIdlePosition(SourcePosition position);
  void MakeDurable();

  Source& source_;
  CaptureRules& rules_;
  TrailWriter& trail_;
  RecordBatch batch_;
  Csn durable_;
  SourcePosition appended_;
  // Where the source has got to with nothing to capture; not yet in the trail.
  std::optional<SourcePosition> idle_position_;
  Deadline next_heartbeat_;
  Deadline next_sync_;
};

}  // namespace trailgate
