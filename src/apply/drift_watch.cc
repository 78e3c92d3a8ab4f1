#include "apply/drift_watch.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "apply/drift_errors.h"
#include "apply/refused_write.h"
#include "apply/verdict.h"
#include "mapping/capture_rules.h"
#include "mapping/publishing.h"
#include "mapping/table_signs.h"

namespace trailgate {
namespace {

bool HasLearntNumbers(const TableSchema& earlier, const TableSchema& later) {
  const auto unknown = [](const TableSchema& table) {
    return std::ranges::count_if(table.columns, [](const Column& column) {
      return column.number == 0 && !column.never_logged;
    });
  };
  return unknown(later) < unknown(earlier);
}

bool NamesTable(std::string_view text, const std::string& name) {
  const std::size_t found = text.find(name);
  const std::size_t end = found + name.size();
  return found != std::string_view::npos &&
         (end == text.size() || (!absl::ascii_isalnum(text[end]) && text[end] != '_'));
}

OldRows ReadWholeColumn(Target& target, const std::shared_ptr<const TargetTable>& table,
                        std::size_t column) try {
  OldRows found{OldRows::Kind::kNone};
  target.ReadRows({.table = table}, {},
                  [&](std::span<const Value> row) { AddOldRow(row[column], found); });
  return found;
} catch (const Error& error) {
  if (error.Code() != ErrorCode::kNotSupported) {
    throw;
  }
  return {};  // as in a dry run
}

Verdict StopFor(const Error& error, Csn csn) {
  return {ChangeFailure(error), {Verdict::Kind::kAbort, csn}};
}

}  // namespace

DriftWatch::DriftWatch(const Parts& parts) : parts_(parts), known_(parts.means.known) {
  if (known_ != nullptr) {
    parts_.mapper.SetFedTargets([known = known_] { return known->Targets(); });
  }
}

// Earlier releases wrote too little to tell a change from another partition's order.
bool DriftWatch::IsComparable(const TableSchema& source) {
  return source.load == TableSchema::Load::kNone && (source.is_ordered || source.identity != 0);
}

std::vector<TableChange> DriftWatch::CompareWithKnown(const KnownTable& known,
                                                      const TableSchema& source) const {
  std::vector<TableChange> changes = known.steps
                                         ? CompareTablesBySteps(*known.source, source, *known.steps)
                                         : CompareTables(*known.source, source);
  if (parts_.mapper.Publishes()) {
    KeepThoseThatMakeNoMessage(*known.source, changes);
  }
  return changes;
}

bool DriftWatch::HasDrifted(const TableSchema& source, Csn csn) {
  return std::ranges::any_of(Compare(source, csn),
                             [](const Comparison& one) { return !one.changes.empty(); });
}

bool DriftWatch::WillDrift(const TableSchema& source) try {
  return HasDrifted(source, CutOffs::kEverything);
} catch (const Error& error) {
  if (EndsConnection(error.Code())) {
    throw;
  }
  return false;  // it has no target that it could be compared with
}

std::vector<DriftWatch::Step> DriftWatch::Judge(const TableSchema& source,
                                                const ChangeContext& place, bool empties) {
  return JudgeAll(source, Compare(source, place.transaction.csn), place, empties);
}

std::vector<DriftWatch::Step> DriftWatch::JudgeAll(const TableSchema& source,
                                                   std::span<const Comparison> comparisons,
                                                   const ChangeContext& place, bool empties) {
  const Csn csn = place.transaction.csn;
  std::vector<Step> steps;
  for (const Comparison& one : comparisons) {
    if (one.changes.empty()) {
      continue;
    }
    DriftRuling ruling = JudgeOne(source, one, place, empties);
    if (ruling.stop) {
      const bool may_be_accepted = ruling.may_be_accepted && !parts_.means.load_again;
      if (may_be_accepted) {
        known_->NoteStop(place);
      }
      const DriftStop stop{parts_.context.settings, one.flow, one.changes, csn,
                           parts_.mapper.Publishes()};
      throw StopFor(DriftError(stop, *ruling.stop, may_be_accepted, HasEarlierRows(source, csn)),
                    csn);
    }
    const std::string said = SayChanged(source.table.name, one.changes, csn);
    if (ruling.loads_again && parts_.means.load_again) {
      parts_.means.load_again(one.flow.pair);
      throw StopFor(Error(ErrorCode::kInUse, said), csn);
    }
    const std::string target = ToString(one.flow.pair.target);
    if (ruling.loads_again) {
      parts_.context.log.Warning(fmt::format("{}. So {} is loaded again.", said, target));
    } else {
      parts_.context.log.Info(fmt::format("{}. {} goes on.", said, target));
    }
    if (ruling.loads_again || !ruling.additions.empty()) {
      steps.push_back({one.flow, std::move(ruling)});
    }
  }
  return steps;
}

std::vector<DriftWatch::Step> DriftWatch::JudgeEmptiedPartition(const TableSchema& source,
                                                                Csn csn) {
  std::vector<Step> steps;
  if (known_ == nullptr || parts_.means.load_again || parts_.mapper.Publishes() ||
      (!parts_.context.settings.loads_new_tables && !parts_.means.advisor->CapturesDdl())) {
    return steps;
  }
  for (const DdlFlow& flow : DdlFlowsOf(source.table, parts_.mapper, parts_.book)) {
    if (csn > parts_.book.Cuts().Of(flow.pair) && MayEmptyTarget(flow, parts_.book) &&
        parts_.means.advisor->CrossesEngines(flow.pair)) {
      steps.push_back({flow, {.loads_again = true}});
    }
  }
  return steps;
}

void DriftWatch::Follow(std::span<const Step> steps, const ChangeContext& place) {
  for (std::uint32_t number = 0; number < steps.size(); ++number) {
    const Step& step = steps[number];
    if (step.ruling.loads_again) {
      const TableLoad held = HeldLoad(step.flow, parts_.book, place.trail_position);
      parts_.book.Write(parts_.batch.Writer().Connection(), {}, {&held, 1});
    } else {
      AddColumns(step, {place.transaction.csn, place.ordinal, number});
    }
  }
  parts_.mapper.SetCutOffs(parts_.book.Cuts());
}

void DriftWatch::Accept(const TableSchema& source, const ChangeContext& place) {
  const Csn csn = place.transaction.csn;
  Met met{source.shared_from_this(), CutOffs::kEverything, csn};
  for (const Mapper::Flow& flow : parts_.mapper.FlowsOf(source.table)) {
    if (flow.cut_off >= csn && flow.cut_off != CutOffs::kEverything) {
      met.known_before = std::min(met.known_before, flow.cut_off + 1);
    }
  }
  for (const Comparison& one : Compare(source, csn)) {
    Record(source, one, place);
  }
  met_[&source] = met;
}

void DriftWatch::Record(const TableSchema& source, const Comparison& one,
                        const ChangeContext& place) {
  const std::shared_ptr<const TargetTable> target = TargetOf(one.flow);
  KnownTable table{.source = source.shared_from_this(), .target = OutlineOf(*target)};
  if (one.known) {
    table.leftovers = FindLeftovers(one.known->leftovers, one.changes, source, *target);
    table.source = std::make_shared<const TableSchema>(
        WithKnownFacts(*one.known->source, source, one.changes));
    table.changes = one.changes.empty()
                        ? one.known->changes
                        : SayChanged(source.table.name, one.changes, place.transaction.csn);
  }
  if (!table.changes.empty()) {
    last_changes_[ToString(one.flow.pair.target)] = table.changes;
  }
  // A target of messages goes on past changes that `changes` leaves out.
  if (!one.known || !one.changes.empty() ||
      (target->is_published && one.known->source->columns != table.source->columns)) {
    known_->Add(table, place);
  } else if (HasLearntNumbers(*one.known->source, *table.source) ||
             table.leftovers != one.known->leftovers || one.known->steps) {
    table.target = one.known->target;
    known_->Add(table, place);
  }
}

void DriftWatch::Announce(const Ddl& ddl, const ChangeContext& place) {
  for (const std::optional<ListedTable>& table : {std::optional(ddl.table), ddl.new_name}) {
    if (known_ != nullptr && table &&
        (known_->HasAnyOf(table->name) || parts_.context.settings.adds_new_columns)) {
      const auto source = std::make_shared<TableSchema>();
      source->table = *table;
      known_->Add({source}, place);
    }
  }
  Forget();
}

void DriftWatch::Forget() {
  for (Met& met : std::views::values(met_)) {
    met.known_before = 0;
  }
}

void DriftWatch::Rewind(const Checkpoint& checkpoint) {
  met_.clear();
  if (known_ != nullptr) {
    known_->Rewind(checkpoint);
  }
}

void DriftWatch::Save() {
  if (known_ != nullptr) {
    known_->Save();
  }
}

std::string DriftWatch::Explain(std::string_view failure) const {
  for (const auto& [target, changes] : last_changes_) {
    if (NamesTable(failure, target)) {
      return fmt::format(". Its source {}", changes);
    }
  }
  return "";
}

std::vector<DriftWatch::Comparison> DriftWatch::Compare(const TableSchema& source, Csn csn) {
  std::vector<Comparison> comparisons;
  if (known_ == nullptr || !IsComparable(source)) {
    return comparisons;
  }
  for (const DdlFlow& flow : DdlFlowsOf(source.table, parts_.mapper, parts_.book)) {
    if (csn <= parts_.book.Cuts().Of(flow.pair)) {
      continue;
    }
    Comparison& one = comparisons.emplace_back(Comparison{flow});
    const KnownTable* const known =
        known_->Find(source, flow.pair.target, parts_.book.Find(flow.pair));
    if (known != nullptr && known->target != nullptr) {
      one.known = *known;
      one.changes = CompareWithKnown(*known, source);
    } else if (known == nullptr && !parts_.mapper.Publishes() &&
               GainsNewColumns(parts_.context.settings, flow)) {
      one.changes = CompareWithTarget(source, flow);
    }
  }
  return comparisons;
}

// At a table's first change, the target is all that shows what it was like.
std::vector<TableChange> DriftWatch::CompareWithTarget(const TableSchema& source,
                                                       const DdlFlow& flow) {
  const std::shared_ptr<const TargetTable> target = TargetOf(flow);
  const ColumnUse use = FindColumnUse(parts_.context, *flow.rule, source, target);
  TableSchema earlier;
  earlier.columns = source.columns;
  const auto is_new = [&](const Column& column) {
    return !column.never_logged && !use.partners.contains(column.name);
  };
  if (std::erase_if(earlier.columns, is_new) == 0) {
    return {};
  }
  for (std::size_t index = 0; index < target->columns.size(); ++index) {
    const TargetColumn& column = target->columns[index];
    if (flow.IsPlain() && !use.filled.contains(index) && !column.generated) {
      earlier.columns.push_back({column.name, column.type});
    }
  }
  std::vector<TableChange> changes = CompareTables(earlier, source);
  std::erase_if(changes, [](const TableChange& change) {
    return change.kind != TableChange::Kind::kAdded &&
           change.kind != TableChange::Kind::kMayBeRenamed;
  });
  return changes;
}

DriftRuling DriftWatch::JudgeOne(const TableSchema& source, const Comparison& comparison,
                                 const ChangeContext& place, bool empties) {
  const DdlFlow& flow = comparison.flow;
  const Csn csn = place.transaction.csn;
  if (comparison.lacks_target) {
    return StopUnlessAccepted(
        {"does not exist", "make it with those rows, as ADD TABLE does, or write a MAPEXCLUDE"},
        place);
  }
  // A notice that has no columns is of the whole table, whatever is made of them.
  const bool is_published = parts_.mapper.Publishes();
  const bool has_columns = !is_published || !source.columns.empty();
  const std::shared_ptr<const TargetTable> target =
      is_published && has_columns ? TableToPublish(*flow.rule, source, flow.pair.target)
                                  : TargetOf(flow);
  const std::shared_ptr<const TableSchema> before =
      comparison.known && !is_published ? comparison.known->target : OutlineOf(*target);
  Drift drift{.rule = *flow.rule,
              .source = source,
              .changes = comparison.changes,
              .target = *target,
              .target_before = before->columns,
              .keeps_history = flow.role == DdlFlow::Role::kHistory,
              .empties = empties && flow.role == DdlFlow::Role::kMirror,
              .has_earlier_rows = HasEarlierRows(source, csn)};
  std::vector<TableSign> steps;
  if (comparison.known) {
    drift.leftovers = comparison.known->leftovers;
    steps = comparison.known->steps.value_or(steps);
  }
  try {
    drift.use =
        has_columns ? FindColumnUse(parts_.context, *flow.rule, source, target) : ColumnUse();
  } catch (const Error& error) {
    if (EndsConnection(error.Code())) {
      throw;
    }
    // No row has to be mapped yet, and the next may have another description.
    if (comparison.notice != nullptr) {
      return StopUnlessAccepted({.why = "does not fit it: " + error.Cause(),
                                 .alteration = error.Remedy(),
                                 .load_mends = true},
                                place);
    }
    const std::string cause = fmt::format(
        "{}. Now {}", SayChanged(source.table.name, comparison.changes, csn), error.Cause());
    throw StopFor({error.Code(), cause, error.Remedy(), error.Where()}, csn);
  }
  // An Extract may have merged it with others, unless a load has shown that it has not.
  const bool is_alone = !WasRenamedInCapture(source) || parts_.book.Find(flow.pair) != nullptr;
  // The advisor reads the target over connections of its own.
  parts_.batch.Writer().Wait();
  const auto read_column = [&](std::size_t column) {
    return drift.has_earlier_rows
               ? ReadWholeColumn(parts_.batch.PrepareToRead(target->name), target, column)
               : parts_.means.advisor->ReadTarget(target->name, target->columns[column]);
  };
  return JudgeDrift({.settings = parts_.context.settings,
                     .flow = flow,
                     .drift = drift,
                     .may_empty = is_alone && MayEmptyTarget(flow, parts_.book),
                     .is_accepted = known_->IsAccepted(place),
                     .has_precedent = comparison.known.has_value(),
                     .has_published = is_published && HasPublished(flow.pair.target),
                     .transaction_id = place.transaction.transaction_id,
                     .notice = comparison.notice,
                     .steps = steps,
                     .read_column = read_column},
                    *parts_.means.advisor);
}

DriftRuling DriftWatch::StopUnlessAccepted(Objection objection, const ChangeContext& place) const {
  return known_->IsAccepted(place)
             ? DriftRuling()
             : DriftRuling{.stop = std::move(objection), .may_be_accepted = true};
}

bool DriftWatch::HasPublished(const TableName& target) {
  parts_.batch.Writer().Wait();
  return parts_.batch.Writer().AsPublisher()->HasPublished(parts_.key, target);
}

bool DriftWatch::HasEarlierRows(const TableSchema& source, Csn csn) const {
  return parts_.context.settings.most_operations != 1U &&
         std::ranges::any_of(std::views::values(met_), [&](const Met& met) {
           return met.used_by == csn && met.source->table.name == source.table.name;
         });
}

void DriftWatch::AddColumns(const Step& step, const SchemaWriter::Place& place) {
  const TablePair& pair = step.flow.pair;
  const Ddl ddl = ColumnAdditions(pair.target, step.ruling.additions,
                                  parts_.means.advisor->DialectOf(pair.source));
  Log& log = parts_.context.log;
  const auto report = [&](std::string& sql) { log.Info("Under ADDNEWCOLUMNS: " + sql); };
  const std::optional<Refusal> refusal = parts_.batch.Writer().Connection().Schemas().Apply(
      {ddl, parts_.key, place, false, report, log});
  if (refusal) {
    throw StopFor(
        {ErrorCode::kDatabase,
         fmt::format("column {} was added to {} by CSN {}, and could not be added to {}: {}",
                     ddl.changes.front().column.name, ToString(pair.source), place.csn,
                     ToString(pair.target), refusal->message),
         fmt::format("{}add it there by hand, with the default that the source gave its old rows",
                     refusal->remedy.empty() ? "" : refusal->remedy + "; or ")},
        place.csn);
  }
}

std::shared_ptr<const TargetTable> DriftWatch::TargetOf(const DdlFlow& flow) {
  return parts_.mapper.Publishes() ? parts_.batch.Writer().DescribeTable(flow.pair.target)
                                   : parts_.mapper.TargetOf(*flow.rule, flow.pair.source);
}

}  // namespace trailgate
