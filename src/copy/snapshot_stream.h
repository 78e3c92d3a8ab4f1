#pragma once

#include "db/snapshot.h"

namespace trailgate {

// Rows of a snapshot as one transaction of inserts, with the snapshot's CSN and time.
class SnapshotStream {
 public:
  // `reader` must outlive it.
  SnapshotStream(const Snapshot& snapshot, SnapshotReader& reader, std::vector<TableRead> reads);

  // Replaces the contents of `batch`. Returns false once the commit has been given.
  bool Read(RecordBatch& batch);

  // Starts again from the beginning.
  void Rewind();

 private:
  BeginRecord begin_;
  SnapshotReader& reader_;
  std::vector<TableRead> reads_;
  std::size_t next_ = 0;
  bool begun_ = false;
  bool reading_ = false;
  bool ended_ = false;
};

}  // namespace trailgate
