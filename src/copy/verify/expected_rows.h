#pragma once

#include <functional>
#include <optional>

#include "copy/upstream.h"
#include "copy/verify/plan.h"
#include "copy/verify/replicat_mapping.h"
#include "copy/verify/rows.h"
#include "db/snapshot.h"

namespace trailgate::verify {

// The rows that a target would have if it were loaded from a snapshot. Belongs to one thread.
class ExpectedRows {
 public:
  // All must outlive it.
  ExpectedRows(const Plan& plan, const Snapshot& snapshot, SnapshotReader& reader);

  struct Tally {
    std::uint64_t rows = 0;
    // Source rows that the mapping refuses, and why it refused the first.
    std::uint64_t refused = 0;
    std::string refusal;
  };

  // `take` may add text to the storage. Without `buckets`, it gets all rows.
  using Sink = std::function<void(RowBlock& rows, Storage& storage)>;
  Tally Read(const Subject& subject, const std::optional<Buckets>& buckets, const Sink& take);

  [[nodiscard]] Target& TargetDatabase() { return *target_; }
  [[nodiscard]] const RuleContext& Context() const { return replicat_.Context(); }

 private:
  void MapBatch(const TableFlow& flow, RecordBatch& batch, RowBlock& rows, Tally& tally);

  const Snapshot& snapshot_;
  SnapshotReader& reader_;
  SilentLog silent_;
  std::unique_ptr<Target> target_;
  Upstream upstream_;
  ReplicatMapping replicat_;
};

}  // namespace trailgate::verify
