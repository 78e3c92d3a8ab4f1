// What Applier does with the records of a transaction, other than schema changes.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "apply/applier.h"
#include "base/stop.h"

namespace trailgate {
namespace {

// Whether this echo could be of a row that has lost a conflict.
bool MayRestore(const GroupSettings& settings, const RowRecord& echo) {
  return std::ranges::any_of(settings.rules, [&](const TableRule& rule) {
    return rule.conflicts && Matches(rule.source, echo.schema->table);
  });
}

}  // namespace

void Applier::Take(const BeginRecord& begin) {
  if (setup_.settings->apply_delay.count() > 0) {
    WaitUntil(begin.commit_time + setup_.settings->apply_delay);
  }
  if (begin.csn == suspect_.csn) {
    CommitAll();
    commit_due_ = true;
    if (suspect_.in_order) {
      caution_ = {.transactions_left = 1, .per_commit = 1, .in_order = true};
      batch_.Plans().Reset(true);
    }
  }
  if (mapper_.Reach(begin.csn)) {
    Send(false);
    ForgetTarget();
  }
  open_is_skipped_ = setup_.skip->Covers(begin.csn, read_.position);
  router_.Begin(VerdictOn(begin.csn));
  open_ = begin;
  last_schema_ = nullptr;
  tracker_.Place().trail_position = read_.position;
  setup_.memory->effects.Begin(read_.position);
  ++transactions_;
}

std::optional<Verdict> Applier::VerdictOn(Csn csn) {
  ApplyMemory& memory = *setup_.memory;
  if (memory.skip_next && !open_is_skipped_) {
    memory.skip_next = false;
    memory.skipped = csn;
    log_.Warning(fmt::format("Skipping the transaction with CSN {}, on request.", csn));
  }
  if (memory.skipped == csn) {
    return Verdict({Verdict::Kind::kSkip, csn});
  }
  return suspect_.csn == csn ? suspect_.verdict : std::nullopt;
}

void Applier::WaitUntil(Timestamp due) {
  if (Now() >= due) {
    return;
  }
  CommitAll();
  setup_.monitor->Doing(Activity::kWaiting, "DEFERAPPLYINTERVAL");
  while (Now() < due) {
    Sleep(std::min(std::chrono::ceil<Milliseconds>(due - Now()), Milliseconds(1000)));
  }
}

// Under MAXTRANSOPS, the checkpoint counts the changes of a transaction that are in already.
bool Applier::StartChange() {
  const std::uint64_t earlier = tracker_.Place().ordinal - 1;
  if (earlier < read_.changes_applied || open_is_skipped_) {
    return false;
  }
  if (earlier - read_.changes_applied >= setup_.settings->most_operations.value_or(UINT64_MAX)) {
    read_.changes_applied = earlier;
    Send(true);
    transactions_ = 1;
  }
  ++operations_;
  return true;
}

void Applier::Take(const RowRecord& row) {
  if (!StartChange()) {
    return;
  }
  const ChangeContext& place = tracker_.Place();
  if (paths_.TurnsBack(*row.schema, row.via)) {
    FailureHandler& failures = batch_.Failures();
    if (const PathGuard::Replicated& found = paths_.Examine(*row.schema, row.via);
        found.shows_way_back) {
      failures.NoteEcho(row.schema->table.name, found.shared_stance);
    }
    if (failures.HasLosers() && MayRestore(*setup_.settings, row)) {
      // As in Meet().
      if (mapper_.HasChanged(*row.schema)) {
        Send(false);
        ForgetTarget();
      }
      router_.RouteEcho(row, place);
    }
    return;
  }
  if (row.schema != std::exchange(last_schema_, row.schema) &&
      !drift_.Knows(*row.schema, place.transaction.csn)) {
    mapper_.ReadAhead(*row.schema, input_.records);
    Meet(*row.schema, false);
  }
  std::optional<std::size_t> rows = router_.Route(row, place, transactions_ == 1);
  if (!rows && (place.ordinal > 1 || router_.HasActed())) {
    throw Verdict::CommitBefore(place.transaction.csn);
  }
  // Nothing of this transaction is in the batch yet, so the earlier ones can go without it.
  if (!rows) {
    --transactions_;
    Send(true);
    transactions_ = 1;
    rows = router_.Route(row, place, true);
  }
  tracker_.NoteOutput(rows.value_or(0));
  if (!row.schema->cascades.empty() && !router_.LeavesOut(place) &&
      cascades_.Follow(row, place.transaction.csn, [&](RowRecord child) {
        child.via = row.via;
        TakeCascaded(child);
      })) {
    batch_.TakeInputFrom(input_.storage);
  }
}

void Applier::TakeCascaded(const RowRecord& row) {
  ChangeContext& place = tracker_.Place();
  ++place.cascaded;
  if (!router_.Route(row, place, transactions_ == 1)) {
    throw Verdict::CommitBefore(place.transaction.csn);
  }
  if (batch_.Bytes() >= LongestPlanBytes()) {
    Send(false);
  }
}

void Applier::Take(const TruncateRecord& truncate) {
  if (!StartChange()) {
    return;
  }
  const ChangeContext& place = tracker_.Place();
  std::vector<TruncatedTable> tables(truncate.tables.begin(), truncate.tables.end());
  std::erase_if(tables,
                [&](const auto& table) { return paths_.TurnsBack(*table.schema, table.via); });
  for (const TruncatedTable& table : tables) {
    if (!drift_.Knows(*table.schema, place.transaction.csn)) {
      Meet(*table.schema, table.partition.empty());
    }
    if (!table.partition.empty()) {
      ReloadWithoutPartition(*table.schema);
    }
  }
  tracker_.NoteOutput(router_.Route(TruncateRecord{tables}, place, transactions_ == 1));
}

void Applier::Take(const CommitRecord& commit) {
  read_.position = commit.trail_end;
  read_.changes_applied = 0;
  read_.csn = commit.csn;
  latest_csn_ = commit.csn;
  setup_.skip->Reached(commit.csn, read_.position);
  read_.commit_time = std::exchange(open_, std::nullopt).value_or(BeginRecord()).commit_time;
  source_time_ = read_.commit_time;
  if (book_.AwaitsCommit()) {
    FinishLoadRecords();
  }
  if (EventEffects& effects = setup_.memory->effects; effects.AwaitsCommit(commit.csn)) {
    CommitAll();
    effects.AfterCommit();
    return;
  }
  SendIfDue();
}

// An idle target is left alone, except to let go of a finished trail file.
void Applier::Take(const HeartbeatRecord& heartbeat) {
  commit_due_ = commit_due_ || heartbeat.trail_end.sequence != read_.position.sequence;
  read_.position = heartbeat.trail_end;
  latest_csn_ = heartbeat.csn;
  source_time_ = std::max(source_time_, heartbeat.time);
}

}  // namespace trailgate
