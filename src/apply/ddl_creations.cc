// What DdlPlanner does about a table that is created or dropped.

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "apply/ddl_planner.h"
#include "mapping/rule_queries.h"

namespace trailgate {

DdlStep DdlPlanner::Create(const DdlFlow& flow) const {
  const TableLoad* const earlier = context_.book.Find(flow.pair);
  DdlStep step{.pair = flow.pair};
  // The source's table was there already, so the statement has done nothing.
  if (earlier != nullptr && earlier->IsAwaited()) {
    return step;
  }
  const bool is_new = earlier == nullptr || earlier->held_at == TableLoad::kGivenUp;
  if (CanBeMade(flow)) {
    ClearName(flow, step);
    step.change = Mapped(flow);
    step.why_not = ddl_.why_refused;
    Fit(flow, step);
  }
  // The loader says what is wrong with it, while the other tables flow.
  if (context_.settings.loads_new_tables && earlier == nullptr && NeedsOwnHistoryMap(flow, step)) {
    return {.pair = flow.pair};
  }
  step.may_leave_to_loader = context_.settings.loads_new_tables && earlier == nullptr;
  const auto lacks_model = [&](const SchemaChange& change) {
    return change.kind == SchemaChange::Kind::kCreateLike &&
           step.change->others.at(change.other).name.name.empty();
  };
  const bool has_old_rows = is_new && earlier != nullptr && !CanBeMade(flow) && MayEmpty(flow);
  if (step.change && std::ranges::any_of(step.change->changes, lacks_model)) {
    step.change.reset();
    step.saved = {Unmade(flow)};
    // A table that was there before any load may hold anything.
    step.saved.front().may_empty =
        MayEmpty(flow) && (earlier != nullptr || !context_.mapper.HasTarget(flow.pair.target));
  } else if (ddl_.rewrite == Ddl::Rewrite::kAlways || has_old_rows) {
    step.saved = {Held(flow)};
  } else if (is_new && (earlier != nullptr || context_.settings.loads_new_tables)) {
    step.saved = {TableLoad::MadeAt(flow.pair, csn_, MayEmpty(flow))};
  }
  return step;
}

// The usual names do not suit its history, or it is named like another table's.
bool DdlPlanner::NeedsOwnHistoryMap(const DdlFlow& flow, const DdlStep& creation) const {
  const bool is_misfit = !creation.why_not.empty() && ddl_.why_refused.empty();
  if (flow.role == DdlFlow::Role::kHistory && is_misfit) {
    return true;
  }
  const auto is_unlike = [&](const DdlFlow& other) {
    return other.pair.target == flow.pair.target &&
           (other.role == DdlFlow::Role::kHistory) != (flow.role == DdlFlow::Role::kHistory);
  };
  return std::ranges::any_of(std::views::keys(context_.book.All()), [&](const TablePair& pair) {
    const bool is_beside = pair.source.schema == ddl_.table.name.schema;
    return pair.target == flow.pair.target &&
           std::ranges::any_of(FlowsOf({pair.source, is_beside && ddl_.table.in_default_schema}),
                               is_unlike);
  });
}

DdlStep DdlPlanner::Drop(const DdlFlow& flow) const {
  DdlStep step{.pair = flow.pair};
  if (!HasNoTable(flow) && MayEmpty(flow) && CanBeMade(flow)) {
    step.change = Bare(flow.pair.target, SchemaChange::Kind::kDropTable);
  } else if (!HasNoTable(flow)) {
    step.warning = fmt::format("{} was dropped, and {} is kept, as it is no plain copy.",
                               ToString(flow.pair.source), ToString(flow.pair.target));
  }
  Vacate(flow, step);
  return step;
}

// What an earlier source table of that name has left.
void DdlPlanner::ClearName(const DdlFlow& flow, DdlStep& step) const {
  const TableLoad* const earlier = context_.book.Find(flow.pair);
  if (earlier == nullptr || earlier->held_at != TableLoad::kGivenUp) {
    return;
  }
  if (MayEmpty(flow)) {
    step.clearing = Bare(flow.pair.target, SchemaChange::Kind::kDropTable);
  } else if (flow.role == DdlFlow::Role::kHistory && earlier->IsVacated() &&
             HasWildcardTarget(*flow.rule)) {
    step.clearing = Bare(flow.pair.target, SchemaChange::Kind::kRenameTable);
    const TableName aside{flow.pair.target.schema, NameSetAside(flow.pair.target.name, csn_)};
    step.clearing->new_name = ListedTable{aside};
  }
}

// A record stays wherever a later table of that name may find something in its place.
void DdlPlanner::Vacate(const DdlFlow& flow, DdlStep& step) const {
  const bool is_gone = step.change || HasNoTable(flow);
  const TableLoad* const earlier = context_.book.Find(flow.pair);
  if (earlier != nullptr && earlier->IsVacated()) {
    return;
  }
  if (!is_gone || (step.change && !HasWildcardTarget(*flow.rule))) {
    step.saved.push_back(TableLoad::Vacated(flow.pair, MayEmpty(flow)));
  } else if (earlier != nullptr) {
    step.ended.push_back(flow.pair);
  }
}

}  // namespace trailgate
