#include "apply/ddl_planner.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "mapping/rule_queries.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

using DdlKind = SchemaChange::Kind;
using enum DdlFlow::Role;

// Whether rows that were read after it would differ from those read before.
bool Reshapes(const Ddl& ddl) {
  const auto is_in = [&](DdlKind kind) { return ddl.Has(kind); };
  return ddl.rewrite != Ddl::Rewrite::kNone ||
         std::ranges::any_of(
             std::array{DdlKind::kRenameTable, DdlKind::kAddColumn, DdlKind::kDropColumn,
                        DdlKind::kRenameColumn, DdlKind::kRetypeColumn},
             is_in);
}

DdlFlow::Role RoleOf(const Mapper::Flow& flow, bool is_shared) {
  const TableRule& rule = *flow.route.rule;
  if (KeepsHistory(rule)) {
    return kHistory;
  }
  // Wildcards alone may leave open whether two tables share a target.
  const bool is_vouched_for = rule.toggles.truncates == TruncatePolicy::kGet &&
                              HasWildcardTarget(rule) && !Mentions(rule, "RANGE");
  const bool is_mirror = (flow.is_mirror || is_vouched_for) && KeepsNoOtherRows(rule);
  return is_mirror && !is_shared ? kMirror : kKeeper;
}

}  // namespace

std::vector<DdlFlow> DdlFlowsOf(const ListedTable& table, Mapper& mapper, const LoadBook& book,
                                bool has_other_rows) {
  std::vector<DdlFlow> flows;
  for (const Mapper::Flow& flow : mapper.FlowsOf(table)) {
    const TablePair pair{table.name, flow.route.target};
    if (std::ranges::find(flows, pair, &DdlFlow::pair) == flows.end()) {
      const bool is_shared = has_other_rows || book.IsShared(pair);
      flows.push_back({flow.route.rule, pair, RoleOf(flow, is_shared)});
    }
  }
  return flows;
}

bool MayEmptyTarget(const DdlFlow& flow, const LoadBook& book) {
  const TableLoad* const load = book.Find(flow.pair);
  return flow.role == kMirror && (load == nullptr || load->may_empty);
}

TableLoad HeldLoad(const DdlFlow& flow, const LoadBook& book, const TrailPosition& place) {
  TableLoad load{.pair = flow.pair,
                 .held_at = place,
                 .may_empty = MayEmptyTarget(flow, book),
                 .is_for_ddl = true};
  if (const TableLoad* const earlier = book.Find(flow.pair)) {
    load.lacks_indexes = earlier->lacks_indexes;
    load.lacks_foreign_keys = earlier->lacks_foreign_keys;
  }
  return load;
}

DdlPlanner::DdlPlanner(const Context& context, const Ddl& ddl, Csn csn, const TrailPosition& place)
    : context_(context), ddl_(ddl), csn_(csn), place_(place) {
  if (!ddl.from_uncaptured) {
    flows_ = FlowsOf(ddl.table);
  }
  if (ddl.new_name && !ddl.to_uncaptured) {
    new_flows_ = FlowsOf(*ddl.new_name);
  }
}

bool DdlPlanner::MeetsLoad() const {
  const auto meets = [&](const DdlFlow& flow) {
    const TableLoad* const load = context_.book.Find(flow.pair);
    return load != nullptr && load->IsAwaited() && !HasItAlready(flow);
  };
  return std::ranges::any_of(flows_, meets) || std::ranges::any_of(new_flows_, meets);
}

std::vector<DdlStep> DdlPlanner::Plan() const {
  if (ddl_.new_name) {
    return Rename();
  }
  std::vector<DdlStep> steps;
  for (const DdlFlow& flow : flows_) {
    if (HasItAlready(flow)) {
      continue;
    }
    if (ddl_.CreatesTable()) {
      steps.push_back(Create(flow));
    } else if (ddl_.Has(DdlKind::kDropTable)) {
      steps.push_back(Drop(flow));
    } else if (!HasNoTable(flow)) {
      steps.push_back(MustBeMadeAgain(flow) ? MakeAgain(flow) : Alter(flow));
    } else {
      continue;
    }
    PutOffForeignKeys(flow, steps.back());
  }
  return steps;
}

DdlStep DdlPlanner::PlanUnmapped() const {
  const auto own_name = [&](ListedTable& table) {
    table.name = context_.catalog.NameToMake(PatternFor(table.name));
  };
  Ddl change = ddl_;
  own_name(change.table);
  std::ranges::for_each(change.others, own_name);
  if (change.new_name) {
    own_name(*change.new_name);
  }
  return {
      .pair = {ddl_.table.name, change.table.name}, .change = change, .why_not = ddl_.why_refused};
}

std::vector<DdlFlow> DdlPlanner::FlowsOf(const ListedTable& table) const {
  return DdlFlowsOf(table, context_.mapper, context_.book, ddl_.has_other_rows);
}

bool DdlPlanner::HasItAlready(const DdlFlow& flow) const {
  const TableLoad* const load = context_.book.Find(flow.pair);
  return load != nullptr && load->shaped_at != TableLoad::kUnshaped && csn_ <= load->shaped_at;
}

// The load that is to come will make it.
bool DdlPlanner::HasNoTable(const DdlFlow& flow) const {
  const TableLoad* const load = context_.book.Find(flow.pair);
  if (load == nullptr || load->IsVacated()) {
    return context_.settings.loads_new_tables;
  }
  return load->shaped_at == TableLoad::kUnshaped;
}

bool DdlPlanner::MayEmpty(const DdlFlow& flow) const {
  return MayEmptyTarget(flow, context_.book);
}

// Its rows are not known to be those that the source had just before the change.
bool DdlPlanner::IsInDoubt(const DdlFlow& flow) const {
  const TableLoad* const load = context_.book.Find(flow.pair);
  return load != nullptr && (load->state != TableLoad::State::kJoined || csn_ <= load->read_until);
}

// Nor are its columns known.
bool DdlPlanner::MustBeMadeAgain(const DdlFlow& flow) const {
  return IsInDoubt(flow) && context_.book.Find(flow.pair)->shaped_at != 0 && MayEmpty(flow) &&
         Reshapes(ddl_);
}

DdlStep DdlPlanner::Alter(const DdlFlow& flow) const {
  const TableLoad* const load = context_.book.Find(flow.pair);
  DdlStep step{.pair = flow.pair, .change = Mapped(flow), .why_not = ddl_.why_refused};
  step.may_be_there = IsInDoubt(flow) && load->shaped_at != 0;
  // The native form changes the values, but not what a statement has made of the old ones.
  const bool is_repeated =
      context_.writer.Speaks(*step.change) &&
      (ddl_.only_removes_rows || flow.role == kHistory || !ComputesFromColumns(*flow.rule));
  const bool rewrites = ddl_.rewrite == Ddl::Rewrite::kAlways ||
                        (ddl_.rewrite == Ddl::Rewrite::kUnlessNative && !is_repeated);
  Fit(flow, step);
  const bool is_held = load != nullptr && load->state != TableLoad::State::kJoined;
  if (MayEmpty(flow) && (rewrites || is_held || (IsInDoubt(flow) && Reshapes(ddl_)))) {
    step.empties = true;
    step.saved = {Held(flow)};
  } else if (rewrites && flow.role == kHistory) {
    step.warning =
        fmt::format("A schema change may have rewritten rows of {}, which {} does not show.",
                    ToString(flow.pair.source), ToString(flow.pair.target));
  } else if (rewrites && step.why_not.empty()) {
    step.why_not =
        "it may have rewritten rows that the log does not show, and this table is not loaded "
        "again unasked, as it may hold others";
  } else if (flow.role != kHistory && step.why_not.empty() && load != nullptr &&
             load->shaped_at == 0 && csn_ <= load->csn && Reshapes(ddl_)) {
    step.why_not =
        "it was loaded with rows from after that change, so it will need trailgate verify "
        "--repair; it is not loaded again unasked, as it may hold others";
  }
  return step;
}

DdlStep DdlPlanner::MakeAgain(const DdlFlow& flow) const {
  return {.pair = flow.pair,
          .clearing = Bare(flow.pair.target, DdlKind::kDropTable),
          .saved = {Unmade(flow)}};
}

// A parent that is being loaded is locked, or lacks rows, and MySQL lets a key name one that is yet
// to be made. The loader adds such keys later.
void DdlPlanner::PutOffForeignKeys(const DdlFlow& flow, DdlStep& step) const {
  const auto is_awaited = [&](const DdlFlow& parent) {
    const TableLoad* const load = context_.book.Find(parent.pair);
    return parent.IsPlain() && parent.pair != flow.pair &&
           (HasNoTable(parent) || (load != nullptr && load->IsAwaited()));
  };
  bool has_put_off = false;
  for (const SchemaChange& change : ddl_.changes) {
    if (change.kind == DdlKind::kAddForeignKey && step.change &&
        std::ranges::any_of(FlowsOf(ddl_.others.at(change.other)), is_awaited)) {
      step.change->others.at(change.other) = {};
      has_put_off = true;
    }
  }
  // Nor can the rows be checked against a parent that is not as of this change.
  const auto is_apart = [&](const DdlFlow& parent) {
    const TableLoad* const load = context_.book.Find(parent.pair);
    return is_awaited(parent) || (parent.IsPlain() && load != nullptr && load->csn > csn_);
  };
  const bool awaits_check =
      step.change && !ddl_.Has(DdlKind::kCreateLike) &&
      std::ranges::any_of(ddl_.others, [&](const ListedTable& other) {
        return !other.name.name.empty() && std::ranges::any_of(FlowsOf(other), is_apart);
      });
  if (!(has_put_off || awaits_check) || !flow.IsPlain()) {
    return;
  }
  if (step.saved.empty()) {
    const TableLoad* const load = context_.book.Find(flow.pair);
    const TableLoad first{.pair = flow.pair, .state = TableLoad::State::kJoined, .may_empty = true};
    step.saved = {load != nullptr ? *load : first};
  }
  step.saved.front().lacks_foreign_keys = true;
}

TableLoad DdlPlanner::Held(const DdlFlow& flow) const {
  return HeldLoad(flow, context_.book, place_);
}

TableLoad DdlPlanner::Unmade(const DdlFlow& flow) const {
  return {.pair = flow.pair,
          .held_at = place_,
          .may_empty = flow.role == kMirror,
          .is_for_ddl = true,
          .shaped_at = TableLoad::kUnshaped};
}

Ddl DdlPlanner::Mapped(const DdlFlow& flow) const {
  Ddl mapped = ddl_;
  mapped.table = {flow.pair.target};
  if (mapped.new_name) {
    mapped.new_name = mapped.table;
  }
  for (ListedTable& other : mapped.others) {
    other = {CopyOf(other, flow)};
  }
  // A type belongs to no one table.
  if (!flow.IsPlain() && mapped.object_type != "TYPE") {
    mapped.native.clear();
  }
  return mapped;
}

Ddl DdlPlanner::Bare(const TableName& target, DdlKind kind) const {
  return {.operation = ddl_.operation,
          .object_type = "TABLE",
          .statement = ddl_.statement,
          .table = {target},
          .changes = {{.kind = kind}},
          .dialect = ddl_.dialect};
}

// Empty if it has none that is like the flow's own target.
TableName DdlPlanner::CopyOf(const ListedTable& other, const DdlFlow& flow) const {
  if (other.name.name.empty()) {
    return {};
  }
  if (other.name == ddl_.table.name) {
    return flow.pair.target;
  }
  TableName copy;
  for (const DdlFlow& theirs : FlowsOf(other)) {
    const bool is_alike = theirs.rule == flow.rule || (theirs.IsPlain() && flow.IsPlain());
    if (is_alike && !HasNoTable(theirs) && (copy.name.empty() || theirs.rule == flow.rule)) {
      copy = theirs.pair.target;
    }
  }
  return copy;
}

void DdlPlanner::Fit(const DdlFlow& flow, DdlStep& step) const try {
  if (flow.IsPlain() || !step.change) {
    return;
  }
  const bool is_there = !step.clearing && context_.mapper.HasTarget(flow.pair.target);
  std::vector<SchemaChange>& changes = step.change->changes;
  if (is_there) {
    changes = FitChanges(ddl_, flow, *context_.catalog.DescribeTable(flow.pair.target), csn_);
    std::erase_if(changes, [](const SchemaChange& change) {
      return change.kind == DdlKind::kCreateTable || change.kind == DdlKind::kCreateLike;
    });
  } else if (flow.role == kHistory && ddl_.CreatesTable()) {
    changes = HistoryCreation(ddl_, *flow.rule);
  } else if (!ddl_.CreatesTable() && flow.role != kMirror) {
    changes.clear();
  }
} catch (const Error& error) {
  if (error.Code() != ErrorCode::kNotSupported && error.Code() != ErrorCode::kInvalidInput) {
    throw;
  }
  step.why_not = error.Cause();
}

}  // namespace trailgate
