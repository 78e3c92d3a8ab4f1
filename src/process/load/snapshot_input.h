#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "copy/snapshot_stream.h"
#include "process/capture_input.h"

namespace trailgate {

// The tables of an Extract's TABLE statements, as one transaction of inserts.
class SnapshotInput final : public CaptureInput {
 public:
  // Takes the snapshot. Both arguments must outlive it.
  SnapshotInput(const GroupSettings& settings, Log& log);

  void Start(const SourcePosition& /*position*/) override {}
  [[nodiscard]] DatabaseFacts Check(std::span<const SourcePosition> /*ends*/) override {
    return facts_;
  }
  ReadState Read(RecordBatch& batch, Milliseconds patience) override;
  [[nodiscard]] EndQuery AskForEnd() override;

  // What it reads: a table once for each of its predicates.
  [[nodiscard]] const std::vector<TableRead>& Reads() const { return reads_; }

  // Empty if the source could not place the snapshot in its log.
  [[nodiscard]] std::optional<Csn> Position() const;

  [[nodiscard]] bool MayCountOtherwise() const { return snapshot_->MayCountOtherwise(); }

  // Whether Read() has given the commit.
  [[nodiscard]] bool HasEnded() const { return ended_; }

 private:
  void TakeSnapshot();
  void NameEmptyTables(RecordBatch& batch);
  // Never 0, which marks a file as unfinished.
  [[nodiscard]] Csn WrittenCsn() const { return std::max<Csn>(snapshot_->At(), 1); }

  const GroupSettings& settings_;
  Log& log_;
  DatabaseFacts facts_;
  std::unique_ptr<Snapshot> snapshot_;
  bool positioned_ = false;
  std::vector<TableRead> reads_;
  std::unique_ptr<SnapshotStream> stream_;
  const TableSchema* reading_ = nullptr;
  // Those that have given no row so far.
  std::vector<TruncatedTable> empty_;
  bool ended_ = false;
};

}  // namespace trailgate
