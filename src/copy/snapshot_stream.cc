#include "copy/snapshot_stream.h"

#include <utility>

namespace trailgate {

SnapshotStream::SnapshotStream(const Snapshot& snapshot, SnapshotReader& reader,
                               std::vector<TableRead> reads)
    : begin_{.csn = snapshot.At(), .commit_time = snapshot.Time(), .is_snapshot = true},
      reader_(reader),
      reads_(std::move(reads)) {}

bool SnapshotStream::Read(RecordBatch& batch) {
  batch.Clear();
  if (ended_) {
    return false;
  }
  if (!std::exchange(begun_, true)) {
    batch.records.emplace_back(begin_);
  }
  if (!reading_ && next_ < reads_.size()) {
    reader_.Start(reads_[next_++]);
    reading_ = true;
  }
  reading_ = reading_ && reader_.Read(batch);
  if (!reading_ && next_ == reads_.size()) {
    batch.records.emplace_back(CommitRecord{.csn = begin_.csn});
    ended_ = true;
  }
  return true;
}

void SnapshotStream::Rewind() {
  next_ = 0;
  begun_ = false;
  reading_ = false;
  ended_ = false;
}

}  // namespace trailgate
