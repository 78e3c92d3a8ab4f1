// What FailureHandler does with changes that have conflict rules.
//
// Until one conflicts, each is written with the values that it expects, and folded like any other.
// With care, their rows are locked and read instead, the changes are judged in order against those,
// and the results are folded and written. So conflicts cost one query for each table of a plan,
// however many there are.

#include <algorithm>
#include <array>
#include <utility>

#include "apply/error_policy.h"
#include "apply/failure_handler.h"
#include "apply/locked_rows.h"
#include "apply/refused_write.h"

namespace trailgate {
namespace {

constexpr Milliseconds kOneWayTime = std::chrono::minutes(1);

// In the order of Conflict.
constexpr auto kCountOfConflict = std::to_array<std::uint64_t FlowCounts::*>(
    {&FlowCounts::insert_row_exists, &FlowCounts::update_row_exists,
     &FlowCounts::update_row_missing, &FlowCounts::delete_row_exists,
     &FlowCounts::delete_row_missing});

// A conflict that has no rule may still be a collision.
bool IsLeftToCollisions(const BoundMap& bound, const Judgement& judgement) {
  if (!judgement.lacks_rule) {
    return false;
  }
  if (judgement.conflict == Conflict::kInsertRowExists) {
    return bound.handles_collisions || bound.map.Rule().toggles.override_duplicates;
  }
  return bound.handles_collisions && judgement.found.empty();
}

}  // namespace

void FailureHandler::ExpectConflicts(Target& target, const GroupSettings& settings,
                                     const CheckpointKey& key,
                                     std::function<WayBack(const TableName&)> way_back_seen) {
  way_back_seen_ = std::move(way_back_seen);
  if (std::ranges::any_of(settings.rules,
                          [](const TableRule& rule) { return rule.conflicts.has_value(); })) {
    conflict_log_.Open(target, key);
  }
  if (conflict_log_.IsOpen()) {
    early_changes_.Open(target, key, conflict_log_.Table());
  }
}

const ConflictRules* FailureHandler::ConflictRulesOf(const BoundMap& bound) const {
  return conflict_log_.IsOpen() ? bound.map.Conflicts() : nullptr;
}

ConflictLink FailureHandler::LinkOf(const TableName& source) const {
  return {.group = conflict_log_.Group(),
          .source = source,
          .remembers = [this](std::uint64_t hash) { return conflict_log_.Has(hash); },
          .is_mesh = way_back_seen_(source) == WayBack::kMesh};
}

ConflictLink FailureHandler::LinkOf(const ConflictRules& rules) const {
  const TableSchema& source = rules.Scope().Source();
  ConflictLink link = LinkOf(source.table.name);
  link.has_echoes = !source.origin.drops_replicated && rules.Scope().Rule().lookups.empty();
  return link;
}

bool FailureHandler::MeetsHazard(const ConflictRules& rules, const MappedRow& row,
                                 bool is_echo) const {
  return !conflict_log_.IsEmpty() && FollowsConflict(rules, row, is_echo, LinkOf(rules));
}

void FailureHandler::NoteFreedKey(const ConflictRules& rules, const MappedRow& row) {
  if (FreesKey(row) && (early_changes_.HasOthers() ||
                        way_back_seen_(rules.Scope().Source().table.name) == WayBack::kMesh)) {
    const std::uint64_t memory = MemoryOfEarlyChange(rules, row, row.before);
    if (!conflict_log_.Has(memory)) {
      early_changes_.Watch(memory);
    }
  }
}

void FailureHandler::PlanGuarded(const ConflictRules& rules, const MappedRow& row) {
  using enum ConflictRules::Trend;
  const auto is_in_doubt = [&](const ConflictRules::Group& group) {
    const ConflictRules::Trend trend = group.IsRanked() ? rules.TrendOf(group, row) : kUntouched;
    if (trend == kRetreats) {
      const auto one_way = one_way_until_.find(row.layout->table->name);
      return one_way == one_way_until_.end() || one_way->second.Passed();
    }
    return trend == kLevel && !conflict_log_.IsEmpty() &&
           conflict_log_.Has(ConflictLog::TieOf(row, TiePlace(group, row)));
  };
  if (!HasWholeKey(row) || MeetsHazard(rules, row, false) ||
      (row.operation == Operation::kUpdate &&
       std::ranges::any_of(rules.GroupsFor(Conflict::kUpdateRowExists), is_in_doubt))) {
    throw NeedsCare();
  }
  NoteFreedKey(rules, row);
  planner_.Add(rules.Guarded(row, guard_));
}

void FailureHandler::NoteEcho(const TableName& source,
                              const std::optional<std::string>& shared_stance) {
  if (shared_stance) {
    shared_stances_[source] = *shared_stance;
  }
  if (!conflict_log_.IsEmpty()) {
    CheckEarlierConflicts(LinkOf(source), shared_stance ? std::string_view(*shared_stance) : "");
  }
}

// With care, the change that it has lost to may be in the journal, and not judged yet.
void FailureHandler::PlanEcho(BoundMap& bound, const SourceChange& change, const MappedRow& row) {
  if (row.operation == Operation::kUpdate && ChangesKey(row)) {
    std::vector<Value> moved(row.after.size());
    for (std::size_t column = 0; column < moved.size(); ++column) {
      moved[column] = NewValue(row, column);
    }
    PlanEcho(bound, change, {row.layout, Operation::kDelete, row.before});
    PlanEcho(bound, change, {.layout = row.layout, .after = moved});
  } else if (careful_) {
    Plan({.bound = &bound, .change = change, .row = row, .is_echo = true});
  } else if (MeetsHazard(*bound.map.Conflicts(), row, true)) {
    throw NeedsCare();
  }
}

// A run that cannot be written is halved, until one change is left.
void FailureHandler::WriteJournal(Target& target, Storage& storage) {
  std::size_t length = journal_.size();
  std::size_t suspect_end = 0;
  for (std::size_t at = 0; at < journal_.size();) {
    const std::size_t end = std::min(journal_.size(), at + length);
    if (end == at + 1) {
      ResolveAlone(target, static_cast<std::uint32_t>(end), storage);
      suspect_end = 0;
    } else if (!TryRun(target, at, end)) {
      length = (end - at) / 2;
      suspect_end = end;
      continue;
    }
    conflict_log_.Write(target);
    at = end;
    length = at < suspect_end ? (suspect_end - at + 1) / 2 : length * 2;
  }
}

WayBack FailureHandler::WayBackFrom(Target& target, const BoundMap& bound) {
  const TargetTable& table = *bound.map.Layout().table;
  const auto [known, is_new] = ways_back_.try_emplace(table.name, WayBack::kPossible);
  if (const std::optional<bool> is_captured = is_new ? target.IsCaptured(table) : std::nullopt) {
    known->second = *is_captured ? WayBack::kPossible : WayBack::kNone;
    one_way_until_[table.name] = Deadline(*is_captured ? Milliseconds(0) : kOneWayTime);
  }
  if (known->second == WayBack::kNone) {
    return WayBack::kNone;
  }
  // Nothing can be seen to come back through such an Extract, which has it so for a way back's
  // sake.
  const TableSchema& source = bound.map.Source();
  return source.origin.drops_replicated ? WayBack::kPair : way_back_seen_(source.table.name);
}

std::optional<FailureHandler::Judgements> FailureHandler::JudgeRun(Target& target,
                                                                   std::size_t first,
                                                                   std::size_t end,
                                                                   Storage& storage) {
  LockedRows rows(storage);
  const auto can_follow = [&](const Entry& entry) {
    // If it loses within this run, an earlier change has asked for its row.
    const ConflictRules* const rules = ConflictRulesOf(*entry.bound);
    return !entry.row || (entry.is_echo && !MeetsHazard(*rules, *entry.row, true)) ||
           rows.Want(rules, *entry.row);
  };
  const std::span<const Entry> run = std::span(journal_).subspan(first, end - first);
  if (!std::ranges::all_of(run, can_follow) || !rows.Lock(target)) {
    return std::nullopt;
  }
  Judgements judgements;
  judgements.reserve(run.size());
  absl::flat_hash_map<std::uint64_t, bool> fresh;
  for (const Entry& entry : run) {
    judgements.push_back(JudgeEntry(target, entry, rows, fresh, storage));
  }
  return judgements;
}

Judgement FailureHandler::JudgeEntry(Target& target, const Entry& entry, LockedRows& rows,
                                     absl::flat_hash_map<std::uint64_t, bool>& fresh,
                                     Storage& storage) {
  const auto is_known = [&](std::uint64_t hash) {
    const auto found = fresh.find(hash);
    return found == fresh.end() ? conflict_log_.Has(hash) : found->second;
  };
  if (!entry.row) {
    return {};
  }
  const MappedRow& row = *entry.row;
  const ConflictRules* const rules = ConflictRulesOf(*entry.bound);
  if (rules == nullptr) {
    return {.write = RowToPlan(*entry.bound, row, entry.is_whole)};
  }
  ConflictLink link = LinkOf(*rules);
  link.remembers = is_known;
  if (entry.is_echo && !FollowsConflict(*rules, row, true, link)) {
    return {};
  }
  const ConflictCase given{
      .rules = *rules,
      .row = row,
      .found = rows.Find(row),
      .has_tied =
          [&](const std::string& place) { return is_known(ConflictLog::TieOf(row, place)); },
      .way_back = [&] { return WayBackFrom(target, *entry.bound); },
      .link = link,
      .is_echo = entry.is_echo,
      .is_replicated = !entry.change.row.via.empty(),
      .shared_stance = shared_stances_[link.source]};
  Judgement judgement = JudgeConflict(given, storage);
  for (const std::string& place : judgement.ties) {
    fresh[ConflictLog::TieOf(row, place)] = true;
  }
  for (const std::uint64_t hash : judgement.memories) {
    fresh[hash] = true;
  }
  if (judgement.forgets) {
    fresh[*judgement.forgets] = false;
  }
  if (!entry.is_echo && judgement.outcome != Judgement::Outcome::kFailed) {
    NoteFreedKey(*rules, row);
  }
  if (judgement.write) {
    rows.Follow(row, *judgement.write);
  }
  return judgement;
}

bool FailureHandler::TryRun(Target& target, std::size_t first, std::size_t end) {
  Storage storage;
  const std::optional<Judgements> judgements = JudgeRun(target, first, end, storage);
  if (!judgements) {
    return false;
  }
  for (std::size_t index = first; index < end; ++index) {
    if (IsLeftToCollisions(*journal_[index].bound, (*judgements)[index - first])) {
      return false;
    }
  }
  for (const Judgement& judgement : *judgements) {
    if (judgement.write) {
      planner_.Add(*judgement.write);
    }
  }
  if (target.TryWrite(planner_.TakePlan())) {
    sifter_.NoteTrouble();
    return false;
  }
  auto origin = static_cast<std::uint32_t>(first);
  for (const Judgement& judgement : *judgements) {
    Account(++origin, judgement);
  }
  return true;
}

void FailureHandler::ResolveAlone(Target& target, std::uint32_t origin, Storage& storage) {
  const Entry& entry = journal_[origin - 1];
  if (!entry.row) {
    return;
  }
  if (ConflictRulesOf(*entry.bound) == nullptr) {
    WriteAlone(target, origin, storage);
    return;
  }
  // The application may insert a row after it was found missing, which is then a conflict.
  for (const bool is_last_try : {false, true}) {
    Storage rows;
    Judgement judgement = JudgeRun(target, origin - 1, origin, rows).value_or(Judgements()).at(0);
    if (IsLeftToCollisions(*entry.bound, judgement)) {
      WriteAlone(target, origin, storage);
      return;
    }
    if (judgement.write) {
      const WritePlan plan = planner_.PlanApart({&*judgement.write, 1});
      const std::optional<Refusal> refusal = target.TryWrite(plan);
      if (refusal && refusal->kind == Refusal::Kind::kDuplicate && !is_last_try) {
        continue;
      }
      if (refusal) {
        judgement.outcome = Judgement::Outcome::kFailed;
        judgement.failure.emplace(RefusedWrite(plan, *refusal), CodeOf(*refusal));
        judgement.ties.clear();
        judgement.memories.clear();
        judgement.forgets.reset();
        judgement.is_in_doubt = false;
      }
    }
    Account(origin, judgement);
    return;
  }
}

void FailureHandler::Account(std::uint32_t origin, const Judgement& judgement) {
  using enum Judgement::Outcome;
  if (!judgement.conflict && !judgement.failure && judgement.memories.empty()) {
    sifter_.NoteCleanRow();
    return;
  }
  sifter_.NoteTrouble();
  const Entry& entry = journal_[origin - 1];
  const MappedRow row = entry.row.value_or(MappedRow());
  if (judgement.conflict) {
    FlowCounts& counts = tally_.Of(*entry.bound);
    ++counts.conflicts;
    ++(counts.*kCountOfConflict.at(static_cast<std::size_t>(*judgement.conflict)));
    counts.unresolved += judgement.outcome == kFailed ? 1 : 0;
    counts.ignores += judgement.outcome == kIgnored ? 1 : 0;
  }
  conflict_log_.Add(row, entry.change.place.transaction, judgement);
  // All but echoes were counted when they were planned.
  if (judgement.outcome == kRestored) {
    ++tally_.Of(*entry.bound, judgement.write.value_or(row).operation);
  } else if (judgement.outcome != kApplied && judgement.outcome != kMerged && !entry.is_echo) {
    --tally_.Of(*entry.bound, row.operation);
  }
  if (judgement.failure && judgement.outcome == kFailed) {
    OnFailure(origin, *judgement.failure);
  } else if (judgement.failure) {
    losses_.push_back({origin, *judgement.failure});
  }
}

}  // namespace trailgate
