#pragma once

#include "trail/trail.h"

namespace trailgate {

// One of an Extract's trails. It takes only transactions that have something for it, and none that
// it already holds, as it may after a crash between the syncs of two trails.
class TrailOutlet {
 public:
  // `position` is where the recovered trail ends.
  TrailOutlet(TrailWriter& trail, SourcePosition position);

  void Begin(const BeginRecord& begin);

  // Whether the open transaction is new to this trail.
  [[nodiscard]] bool Wants() const { return begin_.csn > appended_.csn; }
  [[nodiscard]] const TrailPosition& TransactionStart() const { return start_; }

  // A row or a truncate.
  void Append(const Record& change);
  void Commit(const CommitRecord& commit);

  // Records that the source has got this far, unless a transaction is open.
  void AppendHeartbeat(const SourcePosition& reached);

  [[nodiscard]] bool NeedsSync() const { return appended_.csn > durable_.csn; }
  void Sync();
  [[nodiscard]] const SourcePosition& Durable() const { return durable_; }

 private:
  TrailWriter* trail_;
  SourcePosition appended_;
  SourcePosition durable_;
  BeginRecord begin_;
  TrailPosition start_;
  bool in_transaction_ = false;
};

}  // namespace trailgate
