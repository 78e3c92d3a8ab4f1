#include "apply/change_router.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "apply/refused_write.h"
#include "mapping/discards.h"
#include "mapping/publishing.h"

namespace trailgate {
namespace {

bool IsAboutTheChange(const Error& error) {
  return error.Code() == ErrorCode::kRowRefused;
}

// It has come from that target, or a load has brought it there.
bool IsThereAlready(BoundMap& bound, const SourceChange& change) {
  return !bound.Way().is_open ||
         (bound.cut_off != 0 && change.place.transaction.csn <= bound.cut_off);
}

Error PartitionTruncated(const TruncatedTable& table, const TableRule& rule) {
  const std::string name = ToString(table.schema->table.name);
  return {
      ErrorCode::kNotSupported,
      fmt::format("partition {} of {} was truncated, and a message can only empty a whole table",
                  table.partition, name),
      fmt::format("run RELOAD TABLE {}; or write IGNORETRUNCATES above this statement", name),
      rule.source.where};
}

ChangeFailure AsChangeFailure(const Error& error) {
  const auto* const known = dynamic_cast<const ChangeFailure*>(&error);
  return known != nullptr ? *known : ChangeFailure(error);
}

}  // namespace

ChangeRouter::ChangeRouter(Mapper& mapper, SqlCalls& calls, OpenBatch& batch, PathGuard& paths,
                           EventEffects& effects)
    : mapper_(mapper), calls_(calls), batch_(batch), paths_(paths), effects_(effects) {}

std::optional<std::size_t> ChangeRouter::Route(const RowRecord& row, const ChangeContext& place,
                                               bool starts_batch) {
  const SourceChange change{row, false, place};
  if (verdict_ && IsPassedOver(place)) {
    PassOver(change, *verdict_);
    return 0;
  }
  pending_.clear();
  failures_.clear();
  events_ = 0;
  rows_ = 0;
  std::deque<BoundMap>& maps = mapper_.MapsFor(*row.schema);
  paths_.Enter(maps, *row.schema, row.via);
  for (const BoundMap& bound : maps) {
    if (!bound.map.Rule().lookups.empty()) {
      batch_.PrepareForCalls(bound.map.Scope());
      has_acted_ = true;
    }
  }
  for (BoundMap& bound : maps) {
    const Next next = MapRow(bound, change, starts_batch);
    if (next == Next::kCommitEarlier) {
      return std::nullopt;
    }
    if (next == Next::kEndChange) {
      pending_.clear();
      failures_.clear();
      break;
    }
  }
  PlanPending(change);
  if (calls_.HasReports()) {
    ReportFailedCalls(calls_, change, batch_.Discards());
  }
  if (effects_.IsTracing()) {
    effects_.Trace(change);
  }
  return rows_;
}

std::size_t ChangeRouter::Route(const TruncateRecord& truncate, const ChangeContext& place,
                                bool starts_batch) {
  events_ = 0;
  rows_ = 0;
  TruncateStep step;
  // A run that must end does so before any of them joins it.
  if (!IsPassedOver(place)) {
    EnterPaths(truncate);
  }
  for (const TruncatedTable& table : truncate.tables) {
    SourceChange change = TruncateOf(table, place);
    change.row.via = table.via;
    if (verdict_ && IsPassedOver(place)) {
      PassOver(change, *verdict_);
      continue;
    }
    std::deque<BoundMap>& maps = mapper_.MapsFor(*table.schema);
    paths_.Enter(maps, *table.schema, table.via);
    for (BoundMap& bound : maps) {
      if (bound.map.Rule().toggles.truncates == TruncatePolicy::kIgnore ||
          IsThereAlready(bound, change)) {
        continue;
      }
      const bool passes = bound.map.PassesTruncate(table, place, batch_.Text());
      const Next next = Act(bound, change, starts_batch);
      if (next == Next::kCommitEarlier) {
        throw Verdict::CommitBefore(place.transaction.csn);
      }
      if (next == Next::kEndChange) {
        break;
      }
      if (passes && (!verdict_ || verdict_->What().keeps_event)) {
        AddTruncate(bound, table, change, step);
      }
    }
    if (effects_.IsTracing()) {
      effects_.Trace(change);
    }
  }
  batch_.Truncate(std::move(step));
  return rows_;
}

void ChangeRouter::EnterPaths(const TruncateRecord& truncate) {
  for (const TruncatedTable& table : truncate.tables) {
    paths_.Enter(mapper_.MapsFor(*table.schema), *table.schema, table.via);
  }
}

void ChangeRouter::RouteEcho(const RowRecord& row, const ChangeContext& place) {
  std::deque<BoundMap>* maps = nullptr;
  try {
    maps = &mapper_.MapsFor(*row.schema);
  } catch (const Error& error) {
    // The target, where it was made, may have been altered or dropped since.
    if (EndsConnection(error.Code())) {
      throw;
    }
  }
  const auto can_restore = [](const BoundMap& bound) {
    // Calls may write, so a statement that has any is not asked for its rows.
    return bound.map.Conflicts() != nullptr && bound.map.Rule().lookups.empty();
  };
  if (maps == nullptr || verdict_ || std::ranges::none_of(*maps, can_restore)) {
    return;
  }
  // What is restored goes on from here as a change of the source's own would.
  paths_.Enter(*maps, *row.schema, "");
  const SourceChange change{row, false, place};
  for (BoundMap& bound : *maps) {
    if (!can_restore(bound) || IsThereAlready(bound, change)) {
      continue;
    }
    std::span<const MappedRow> rows;
    try {
      rows = bound.map.Map(row, place, batch_.Text());
    } catch (const Error&) {
      // It cannot be mapped, so it is none of the rows that have lost.
      continue;
    }
    if (!rows.empty()) {
      batch_.Failures().PlanEcho(bound, change, rows.back());
    }
  }
}

bool ChangeRouter::ActOnDdl(std::span<const Event> events, const SourceChange& change,
                            bool starts_batch) {
  events_ = 0;
  rows_ = 0;
  bool goes_on = true;
  for (const Event& event : events) {
    if (!Perform(event, change, starts_batch)) {
      throw Verdict::CommitBefore(change.place.transaction.csn);
    }
    goes_on = goes_on && !StopsChange(*event.actions);
  }
  if (effects_.IsTracing()) {
    effects_.Trace(change);
  }
  return goes_on;
}

bool ChangeRouter::Obeys(const Verdict& verdict) const {
  return verdict_ && verdict_->What().csn == verdict.What().csn &&
         verdict_->What().kind == verdict.What().kind;
}

void ChangeRouter::Begin(std::optional<Verdict> verdict) {
  verdict_ = std::move(verdict);
  has_acted_ = false;
  last_error_rules_ = {};
}

bool ChangeRouter::IsPassedOver(const ChangeContext& place) const {
  return verdict_ && verdict_->What().ordinal != place.ordinal;
}

ChangeRouter::Next ChangeRouter::MapRow(BoundMap& bound, const SourceChange& change,
                                        bool starts_batch) {
  if (IsThereAlready(bound, change)) {
    return Next::kGoOn;
  }
  TableMap& map = bound.map;
  if (!map.Rule().lookups.empty()) {
    ShowPendingToCalls(map, change);
  }
  try {
    const std::span<const MappedRow> rows = map.Map(change.row, change.place, batch_.Text());
    if (map.Replacements() > 0 && !rows.empty()) {
      batch_.Counts().Of(bound).replacements += map.Replacements();
    }
    for (const MappedRow& row : rows) {
      // A row that passes from one MAP's filter to another's must leave before it enters.
      const bool leaves =
          row.operation == Operation::kDelete && change.row.operation == Operation::kUpdate;
      pending_.insert(leaves ? pending_.begin() : pending_.end(), {&bound, row});
    }
  } catch (const Error& error) {
    if (!IsAboutTheChange(error) || map.OnlyFiresEvents()) {
      throw;
    }
    failures_.emplace_back(&bound, AsChangeFailure(error));
  }
  return Act(bound, change, starts_batch);
}

// Rows stay pending if a later MAP may have to go before them, or may yet cancel them.
void ChangeRouter::ShowPendingToCalls(const TableMap& map, const SourceChange& change) {
  const auto may_be_overtaken = [](const Pending& pending) { return pending.bound->shares_target; };
  if ((!pending_.empty() || !failures_.empty()) && !verdict_ &&
      std::ranges::none_of(pending_, may_be_overtaken)) {
    PlanPending(change);
    batch_.PrepareForCalls(map.Scope());
  }
}

void ChangeRouter::PlanPending(const SourceChange& change) {
  for (const Pending& pending : pending_) {
    paths_.Claim(*pending.bound);
    batch_.Failures().Plan(*pending.bound, change, pending.row);
    last_error_rules_ = pending.bound->map.Rule().error_rules;
  }
  rows_ += pending_.size();
  pending_.clear();
  for (const auto& [bound, failure] : std::exchange(failures_, {})) {
    if (bound->ExceptionsMakeCalls()) {
      batch_.PrepareForCalls(bound->exceptions->map.Scope());
      std::ignore = batch_.Text();
    }
    batch_.Failures().OnMappingFailure(*bound, change, failure);
  }
  batch_.SettleForCalls();
}

ChangeRouter::Next ChangeRouter::Act(BoundMap& bound, const SourceChange& change,
                                     bool starts_batch) {
  const Event* const event = bound.map.Fired();
  if (event == nullptr) {
    return Next::kGoOn;
  }
  if (!Perform(*event, change, starts_batch)) {
    return Next::kCommitEarlier;
  }
  const EventActions& actions = *event->actions;
  if (!StopsChange(actions)) {
    return Next::kGoOn;
  }
  if (bound.map.OnlyFiresEvents() || actions.skip == EventActions::Skip::kTransaction) {
    return Next::kEndChange;
  }
  FlowCounts& counts = batch_.Counts().Of(bound);
  ++(actions.discard ? counts.discards : counts.ignores);
  return Next::kGoOn;
}

bool ChangeRouter::Perform(const Event& event, const SourceChange& change, bool starts_batch) {
  const EventActions& actions = *event.actions;
  if (NeedsEarlierCommits(actions)) {
    if (!starts_batch) {
      return false;
    }
    batch_.Writer().Wait();
  }
  has_acted_ = true;
  effects_.Perform(event, ++events_, change);
  if (const std::optional<Error> error = AbortOf(actions, change)) {
    batch_.Discards().AddAtOnce(DiscardEntry("Aborted by an event", change, nullptr, ""));
    throw Verdict(ChangeFailure(*error), {Verdict::Kind::kAbort});
  }
  Skip(actions, change);
  return true;
}

void ChangeRouter::Skip(const EventActions& actions, const SourceChange& change) {
  using enum EventActions::Skip;
  if (actions.skip == kTransaction || actions.skip == kRestOfTransaction) {
    const Verdict verdict({.kind = Verdict::Kind::kIgnore,
                           .csn = change.place.transaction.csn,
                           .ordinal = change.place.ordinal,
                           .keeps_event = actions.skip == kRestOfTransaction});
    const bool has_begun = change.place.ordinal > 1 || rows_ > 0 || change.is_truncate;
    if (has_begun && !Obeys(verdict)) {
      throw Verdict(verdict);
    }
    verdict_ = verdict;
  }
  if (actions.discard) {
    batch_.Discards().Add(DiscardEntry("Discarded by an event", change, nullptr, ""));
  }
}

void ChangeRouter::AddTruncate(BoundMap& bound, const TruncatedTable& table,
                               const SourceChange& change, TruncateStep& step) {
  TableMap& map = bound.map;
  paths_.Claim(bound);
  if (map.Layout().append_only) {
    batch_.Failures().Plan(bound, change, map.MapTruncateRow(batch_.Text()));
    ++rows_;
  } else if (mapper_.FollowsTruncate(map, table.schema->table)) {
    if (bound.encoder == nullptr) {
      step.parts.push_back(
          {map.Layout().table, std::string(table.partition), std::string(table.partition_bounds)});
    } else if (table.partition.empty()) {
      Publish(*bound.encoder, change, nullptr, batch_.Plans().PlanMessages());
    } else {
      throw PartitionTruncated(table, map.Rule());
    }
    ++batch_.Counts().Of(bound).truncates;
  }
}

void ChangeRouter::PassOver(const SourceChange& change, const Verdict& verdict) {
  if (verdict.What().kind == Verdict::Kind::kIgnore) {
    return;
  }
  std::deque<BoundMap>* maps = nullptr;
  try {
    maps = &mapper_.MapsFor(*change.row.schema);
  } catch (const Error& error) {
    // That it cannot be mapped may be why it is skipped.
    if (verdict.What().kind != Verdict::Kind::kSkip || EndsConnection(error.Code())) {
      throw;
    }
    batch_.Discards().Add(DiscardEntry("Skipped on request", change, nullptr, ""));
    return;
  }
  paths_.Enter(*maps, *change.row.schema, change.row.via);
  for (BoundMap& bound : *maps) {
    if (!bound.map.OnlyFiresEvents() && !IsThereAlready(bound, change)) {
      PassOverIn(bound, change, verdict);
    }
  }
}

void ChangeRouter::PassOverIn(BoundMap& bound, const SourceChange& change, const Verdict& verdict) {
  const bool excepts = verdict.What().kind == Verdict::Kind::kException && !change.is_truncate;
  if (excepts && bound.ExceptionsMakeCalls()) {
    batch_.PrepareForCalls(bound.exceptions->map.Scope());
  }
  Storage& text = batch_.Text();
  const ChangeFailure* const failure =
      verdict.What().kind == Verdict::Kind::kSkip ? nullptr : &verdict;
  // Calls may write, so a statement that has any is not asked for its rows.
  std::optional<std::span<const MappedRow>> rows;
  try {
    if (!change.is_truncate && bound.map.Rule().lookups.empty()) {
      rows = bound.map.Map(change.row, change.place, text);
    }
  } catch (const Error&) {
    rows.reset();
  }
  if (rows && rows->empty()) {
    return;
  }
  if (excepts) {
    batch_.Failures().Except(bound, change, rows ? &rows->back() : nullptr, verdict);
  } else if (!rows) {
    batch_.Failures().Discard(bound, change, nullptr, failure);
  } else {
    for (const MappedRow& row : *rows) {
      batch_.Failures().Discard(bound, change, &row, failure);
    }
  }
}

}  // namespace trailgate
