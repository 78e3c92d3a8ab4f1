// What DriftWatch makes of an Extract's notices.

#include <algorithm>

#include "apply/drift_errors.h"
#include "apply/drift_watch.h"
#include "mapping/rule_queries.h"
#include "mapping/table_signs.h"

namespace trailgate {
namespace {

bool HaveSameNames(const TableSchema& left, const TableSchema& right) {
  return std::ranges::is_permutation(left.columns, right.columns, {}, &Column::name, &Column::name);
}

bool HasSign(const TableNotice& notice, TableSign::Kind kind) {
  return std::ranges::count(notice.signs, kind, &TableSign::kind) != 0;
}

bool TellsOfAnotherTable(const TableNotice& notice) {
  return HasSign(notice, TableSign::Kind::kReplaced) ||
         HasSign(notice, TableSign::Kind::kMadeAgain);
}

bool BringsRows(const TableNotice& notice, const DdlFlow& flow) {
  return (HasSign(notice, TableSign::Kind::kGainedRows) ||
          HasSign(notice, TableSign::Kind::kReplaced)) &&
         !notice.precedes_truncate && flow.role != DdlFlow::Role::kHistory;
}

// GoldenGate's two ways of joining a table that has been loaded apart to its changes.
bool FollowsOwnLoad(const TableRule& rule) {
  return rule.toggles.handle_collisions ||
         std::ranges::any_of(
             rule.filters, [](const Filter& filter) { return Mentions(filter.condition, "CSN"); });
}

// The earlier columns, under the identity of the table that has taken their place.
std::shared_ptr<const TableSchema> WithIdentity(const TableSchema& earlier,
                                                std::uint64_t identity) {
  auto table = std::make_shared<TableSchema>(earlier);
  table->identity = identity;
  for (Column& column : table->columns) {
    column.number = 0;
  }
  return table;
}

}  // namespace

bool DriftWatch::HasDrifted(const TableNotice& notice, Csn csn) {
  return std::ranges::any_of(Compare(notice, csn),
                             [](const Comparison& one) { return !one.changes.empty(); });
}

std::vector<DriftWatch::Step> DriftWatch::Judge(const TableNotice& notice,
                                                const ChangeContext& place) {
  return JudgeAll(*notice.table, Compare(notice, place.transaction.csn), place,
                  notice.precedes_truncate);
}

void DriftWatch::Accept(const TableNotice& notice, const ChangeContext& place) {
  const Csn csn = place.transaction.csn;
  for (const Comparison& one : Compare(notice, csn)) {
    if (!one.changes.empty()) {
      last_changes_[ToString(one.flow.pair.target)] =
          SayChanged(notice.table->table.name, one.changes, csn);
    }
    if (notice.signs.empty()) {
      AcceptFirstDescription(notice, one, place);
    } else if (one.known && one.judges_description) {
      Record(*notice.table, one, place);
    } else if (one.known) {
      KnownTable table = *one.known;
      if (TellsOfAnotherTable(notice) && table.source->identity != notice.table->identity) {
        table.source = WithIdentity(*table.source, notice.table->identity);
      }
      known_->Add(table, place);
    }
  }
  Forget();
}

// The target is taken to have been like it.
void DriftWatch::AcceptFirstDescription(const TableNotice& notice, const Comparison& comparison,
                                        const ChangeContext& place) {
  const TablePair& pair = comparison.flow.pair;
  if (parts_.book.Find(pair) != nullptr || !IsComparable(*notice.table) ||
      known_->Find(*notice.table, pair.target, nullptr) != nullptr) {
    return;
  }
  auto outline = std::make_shared<TableSchema>();
  outline->table.name = pair.target;
  for (const Column& column : notice.table->columns) {
    outline->columns.push_back({column.name});
  }
  known_->Add({.source = notice.table, .target = std::move(outline)}, place);
}

std::vector<DriftWatch::Comparison> DriftWatch::Compare(const TableNotice& notice, Csn csn) {
  std::vector<Comparison> comparisons;
  if (known_ == nullptr) {
    return comparisons;
  }
  const bool is_newly_taken = notice.taken_after != 0;
  for (const DdlFlow& flow : DdlFlowsOf(notice.table->table, parts_.mapper, parts_.book)) {
    if ((is_newly_taken ? notice.taken_after : csn) <= parts_.book.Cuts().Of(flow.pair) ||
        (is_newly_taken && FollowsOwnLoad(*flow.rule))) {
      continue;
    }
    // A table with no target is an error only once it has a row, in the trail or before it.
    if (parts_.mapper.Publishes() || parts_.mapper.HadTargetLately(flow.pair.target)) {
      comparisons.push_back(CompareOne(notice, flow));
    } else if (BringsRows(notice, flow)) {
      comparisons.push_back({.flow = flow,
                             .changes = ChangesOfSigns(notice.signs, *notice.table),
                             .notice = &notice,
                             .lacks_target = true});
    }
  }
  return comparisons;
}

DriftWatch::Comparison DriftWatch::CompareOne(const TableNotice& notice, const DdlFlow& flow) {
  const TableSchema& source = *notice.table;
  Comparison one{.flow = flow, .changes = ChangesOfSigns(notice.signs, source), .notice = &notice};
  const KnownTable* const found =
      known_->Find(source, flow.pair.target, parts_.book.Find(flow.pair));
  if (notice.signs.empty() || found == nullptr || found->target == nullptr) {
    return one;
  }
  KnownTable& known = one.known.emplace(*found);
  if (std::ranges::any_of(notice.signs, &TableSign::IsStep)) {
    FollowSteps(notice.signs, known.steps ? *known.steps : known.steps.emplace());
  }
  // Where tables have identities, a row or a load may have shown the new one already.
  const bool is_the_same_table = source.identity != 0 && source.identity == known.source->identity;
  // Amid a migration, the target may be ahead with other names. Those wait for the next row.
  const bool may_matter = !one.changes.empty() || HasSign(notice, TableSign::Kind::kReshaped) ||
                          (known.steps && !known.steps->empty());
  one.judges_description =
      may_matter && IsComparable(source) && HaveSameNames(*known.source, source);
  if (is_the_same_table || (one.judges_description && source.identity != 0)) {
    std::erase_if(one.changes, [](const TableChange& change) {
      return change.kind == TableChange::Kind::kReplaced;
    });
  }
  if (one.judges_description) {
    const std::vector<TableChange> shown = CompareWithKnown(known, source);
    one.changes.insert(one.changes.begin(), shown.begin(), shown.end());
  }
  return one;
}

}  // namespace trailgate
