#include "apply/open_batch.h"

#include <algorithm>
#include <utility>

#include "apply/refused_write.h"
#include "mapping/discards.h"

namespace trailgate {

OpenBatch::OpenBatch(Target& target, const GroupSettings& settings,
                     const BackgroundWriter::Setup& writing, Monitor& monitor, Log& log)
    : monitor_(monitor),
      log_(log),
      durable_(writing.stored.position),
      planner_(settings, monitor, log),
      tally_(monitor),
      discards_(OpenDiscardFile(settings, {writing.stored.csn, writing.stored.changes_applied})),
      failures_(target, planner_, tally_, discards_),
      writer_(target, writing, log) {}

void OpenBatch::TakeInputFrom(const Storage& input) {
  input_ = &input;
  keeps_input_ = false;
}

Storage& OpenBatch::Text() {
  if (!std::exchange(keeps_input_, true)) {
    planner_.PlanStorage().KeepAll(*input_);
  }
  return planner_.PlanStorage();
}

void OpenBatch::PrepareForCalls(const RuleScope& scope) {
  if (planner_.MayChange(scope.TablesRead())) {
    WriteNow();
    written_early_ = true;
  } else {
    MarkedConnection();
  }
}

Target& OpenBatch::PrepareToRead(const TableName& table) {
  if (planner_.MayChange(std::vector{table})) {
    WriteNow();
    written_early_ = true;
  }
  return writer_.Connection();
}

void OpenBatch::Truncate(TruncateStep step) {
  if (failures_.HoldsRowsBack() && !step.parts.empty()) {
    WriteNow();
  }
  planner_.Add(std::move(step));
}

bool OpenBatch::Send(const std::optional<Checkpoint>& commit, Timestamp source_time,
                     BackgroundWriter::Size size) {
  if (failures_.IsCareful()) {
    WriteNow();
  }
  keeps_input_ = false;
  WritePlan plan = planner_.TakePlan();
  planner_.Mark().StartNext();
  if (!commit) {
    writer_.Write(std::move(plan), std::nullopt, size);
    return size.is_large;
  }
  plan.last_check = failures_.TakeLastCheck();
  const bool has_discards = discards_.WaitingEntries() > 0;
  const bool is_lazy = size.is_large && !has_discards;
  if (has_discards) {
    discards_.Prepare({commit->csn, commit->changes_applied});
  }
  const auto report = [this, is_lazy, source_time, counts = tally_.Take()](const Checkpoint& at) {
    durable_ = is_lazy ? durable_ : at.position;
    monitor_.Count(counts);
    monitor_.Reached({at.csn, source_time, at.position, std::min(durable_, kept_from_)});
  };
  writer_.Write(std::move(plan), BackgroundWriter::Commit{*commit, report},
                {size.operations, is_lazy});
  if (has_discards) {
    writer_.Wait();
    PublishDiscards(discards_, log_);
  }
  written_early_ = false;
  if (failures_.IsCareful()) {
    writer_.Wait();
  }
  failures_.AfterCommit();
  return is_lazy;
}

void OpenBatch::ReportIdle(const Checkpoint& read, Timestamp source_time) {
  monitor_.Reached({read.csn, source_time, read.position, std::min(durable_, kept_from_)});
}

const Checkpoint& OpenBatch::Rollback() {
  const Checkpoint& stored = writer_.Rollback();
  failures_.Forget();
  discards_.Abandon();
  std::ignore = tally_.Take();
  keeps_input_ = false;
  written_early_ = false;
  return stored;
}

void OpenBatch::EndRun() {
  Send(std::nullopt, {}, {});
  written_early_ = true;
}

Target& OpenBatch::MarkedConnection() {
  Target& target = writer_.Connection();
  target.Mark(planner_.Mark().Text());
  return target;
}

void OpenBatch::WriteNow() {
  Target& target = MarkedConnection();
  if (failures_.IsCareful()) {
    failures_.WritePlanned(target);
  } else {
    WriteOrThrow(target, planner_.TakePlan());
  }
  keeps_input_ = false;
}

}  // namespace trailgate
