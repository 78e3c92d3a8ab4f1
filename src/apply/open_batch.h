#pragma once

#include <optional>

#include "apply/background_writer.h"
#include "apply/failure_handler.h"

namespace trailgate {

// The work of the target's next transaction: its rows, discards and counts, which all take effect
// together.
class OpenBatch {
 public:
  // All must outlive it.
  OpenBatch(Target& target, const GroupSettings& settings, const BackgroundWriter::Setup& writing,
            Monitor& monitor, Log& log);

  [[nodiscard]] BackgroundWriter& Writer() { return writer_; }
  [[nodiscard]] Planner& Plans() { return planner_; }
  [[nodiscard]] FailureHandler& Failures() { return failures_; }
  [[nodiscard]] DiscardFile& Discards() { return discards_; }
  [[nodiscard]] Tally& Counts() { return tally_; }

  // Never reports that the trail from here on is no longer needed.
  void KeepTrailFrom(const TrailPosition& position) { kept_from_ = position; }

  // The changes that follow have their text in `input`, until this is called again.
  void TakeInputFrom(const Storage& input);

  // Where rows may put text. It keeps the input alive, and lasts until the plan is written.
  [[nodiscard]] Storage& Text();

  // Frees the connection for a statement's SQLEXEC calls, and writes whatever they could see.
  void PrepareForCalls(const RuleScope& scope);

  // Frees the connection, and writes whatever could change that table.
  [[nodiscard]] Target& PrepareToRead(const TableName& table);

  void Truncate(TruncateStep step);

  // Call after each change. An exceptions MAP's calls must see the target as of the failure.
  void SettleForCalls() {
    if (failures_.MustWriteAtOnce()) {
      WriteNow();
      written_early_ = true;
    }
  }

  // About how much memory it takes.
  [[nodiscard]] std::size_t Bytes() const { return planner_.Bytes() + failures_.Bytes(); }

  // Whether rows have been written for the sake of calls or marks since the last commit.
  [[nodiscard]] bool HasWrittenEarly() const { return written_early_; }

  // Writes the plan, and with `commit` ends the transaction. `source_time` is as in Progress.
  // Returns whether that commit may not be durable until another has followed.
  bool Send(const std::optional<Checkpoint>& commit, Timestamp source_time,
            BackgroundWriter::Size size);

  // Writes the plan, since the next change needs another mark.
  void EndRun();

  // Call when all has been committed, and the trail has been read up to `read`.
  void ReportIdle(const Checkpoint& read, Timestamp source_time);

  // Returns the last checkpoint that was committed.
  [[nodiscard]] const Checkpoint& Rollback();

 private:
  // Frees the connection, and gives it the mark of the changes being planned.
  Target& MarkedConnection();
  void WriteNow();

  Monitor& monitor_;
  Log& log_;
  // Set by the writer's threads, one at a time.
  TrailPosition durable_;
  TrailPosition kept_from_{.sequence = UINT32_MAX};
  Planner planner_;
  Tally tally_;
  DiscardFile discards_;
  FailureHandler failures_;
  const Storage* input_ = nullptr;
  bool keeps_input_ = false;
  bool written_early_ = false;
  // Last, so that its threads have ended before the rest is destroyed.
  BackgroundWriter writer_;
};

}  // namespace trailgate
