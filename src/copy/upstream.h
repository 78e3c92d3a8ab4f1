#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "copy/capture_mapping.h"
#include "copy/feed.h"

namespace trailgate {

// Does to loaded rows what a feed's Extract and pumps do to inserts. It performs no event's
// actions.
class Upstream {
 public:
  // `feed` and `log` must outlive it, and it must outlive the batches that it has mapped.
  Upstream(const Feed& feed, const DatabaseFacts& source, Log& log)
      : Upstream(feed.upstream, source, log) {}
  Upstream(const std::vector<Stage>& stages, const DatabaseFacts& source, Log& log);

  // What the Replicat's trail holds of a source table.
  struct Captured {
    std::shared_ptr<const TableSchema> table;
    bool is_plain = true;
  };
  [[nodiscard]] std::vector<Captured> Describe(const std::shared_ptr<const TableSchema>& source);

  // Turns a SnapshotStream's batch into what the Replicat would read.
  void Map(RecordBatch& batch);

 private:
  struct Step {
    Step(const Stage& of, const DatabaseFacts& source, Log& log);

    const Stage& stage;
    CaptureMapping mapping;
  };

  void MapRow(Step& step, const RowRecord& row, Storage& storage);

  std::deque<Step> steps_;
  std::vector<Record> mapped_;
};

}  // namespace trailgate
