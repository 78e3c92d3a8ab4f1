#include "mapping/cascade_mirror.h"

#include <fmt/core.h>

#include <algorithm>

#include "mapping/rule_queries.h"

namespace trailgate {
namespace {

using CascadeAction = UnloggedCascade::Action;

ListedTable ListedBeside(const TableSchema& known, const TableName& name) {
  return {name, known.table.in_default_schema && name.schema == known.table.name.schema};
}

bool MakesUpdates(const UnloggedCascade& cascade) {
  return cascade.on_update != CascadeAction::kNone || cascade.on_delete == CascadeAction::kSetNull;
}

bool WantsCascade(const TableRule& rule, const UnloggedCascade& cascade) {
  const OperationSet& operations = rule.toggles.operations;
  return (operations.deletes && cascade.on_delete == CascadeAction::kCascade) ||
         (operations.updates && MakesUpdates(cascade));
}

// The flows that need the rows which `cascade` changes, to take them or to find others by them.
std::vector<Mapper::Flow> Dependents(Mapper& mapper, const TableSchema& known,
                                     const UnloggedCascade& cascade) {
  std::vector<const UnloggedCascade*> reached = {&cascade};
  std::vector<Mapper::Flow> flows;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const UnloggedCascade& step = *reached[next];
    for (const Mapper::Flow& flow : mapper.FlowsOf(ListedBeside(known, step.child))) {
      if (WantsCascade(*flow.route.rule, step)) {
        flows.push_back(flow);
      }
    }
    for (const UnloggedCascade& other : known.cascades) {
      if (other.parent == step.child && std::ranges::count(reached, &other) == 0) {
        reached.push_back(&other);
      }
    }
  }
  return flows;
}

// A filtered copy shows which of its own rows go, but nothing of others.
bool CanMirror(const Mapper::Flow& flow, const UnloggedCascade& cascade, bool is_alone) {
  const TableRule& rule = *flow.route.rule;
  const bool is_whole = rule.filters.empty() && !SkipsRecords(rule);
  return flow.is_mirror && rule.toggles.operations == OperationSet() && !KeepsHistory(rule) &&
         rule.toggles.column_matching == nullptr &&
         (is_whole || (is_alone && !MakesUpdates(cascade)));
}

// The source column that fills this one unchanged, if any does.
std::optional<std::string> SourceNameOf(const TableRule& rule, const std::string& column) {
  if (!rule.column_map) {
    return column;
  }
  for (const Assignment& assignment : rule.column_map->assignments) {
    if (Matches(assignment.name, column)) {
      const bool is_bare = assignment.value.kind == Expression::Kind::kName;
      return is_bare ? std::optional(assignment.value.text) : std::nullopt;
    }
  }
  return rule.column_map->use_defaults ? std::optional(column) : std::nullopt;
}

void DescribeChild(const TableSchema& known, const TableName& child, const TableRule& rule,
                   CascadeMirror& mirror) {
  const auto schema = std::make_shared<TableSchema>();
  schema->table = ListedBeside(known, child);
  schema->origin = known.origin;
  schema->origin.table = {};
  schema->cascades = known.cascades;
  const std::vector<std::vector<std::size_t>>& keys = mirror.table->unique_keys;
  for (std::size_t index = 0; index < mirror.table->columns.size(); ++index) {
    const TargetColumn& column = mirror.table->columns[index];
    const std::optional<std::string> name = SourceNameOf(rule, column.name);
    if (!name || FindName({*name}, NamesOf(schema->columns))) {
      continue;
    }
    Column& described = schema->columns.emplace_back(Column{*name, column.type});
    described.type.logical = column.ReadAs();
    described.in_key = !keys.empty() && std::ranges::count(keys[0], index) != 0;
    described.logs_old_value = true;
    mirror.columns.push_back(index);
  }
  mirror.schema = schema;
}

Error NoMirror(const UnloggedCascade& cascade, const TableRule& rule) {
  return {ErrorCode::kNotSupported,
          fmt::format("the source does not log the rows of {0} that its foreign key to {1} deletes "
                      "or updates, and this statement needs them. Replicat finds them in a plain "
                      "mirror of {0}, and it has none",
                      ToString(cascade.child), ToString(cascade.parent)),
          fmt::format("add MAP {}, TARGET ...; with no filter or COLMAP, into a table of its own; "
                      "or take the action off that key on the source",
                      ToString(cascade.child)),
          rule.source.where};
}

bool TakesAllChanges(const TableRule& rule, const UnloggedCascade& cascade) {
  const OperationSet& operations = rule.toggles.operations;
  return rule.filters.empty() && !rule.target && !KeepsHistory(rule) &&
         (operations.deletes || cascade.on_delete == CascadeAction::kNone) &&
         (operations.updates || cascade.on_update == CascadeAction::kNone);
}

}  // namespace

std::optional<CascadeMirror> FindMirror(Mapper& mapper, const TableSchema& known,
                                        const UnloggedCascade& cascade) {
  const std::vector<Mapper::Flow> dependents = Dependents(mapper, known, cascade);
  if (dependents.empty()) {
    return std::nullopt;
  }
  if (mapper.Publishes()) {
    throw Error(ErrorCode::kNotSupported,
                fmt::format("the source does not log the rows of {} that its foreign key to {} "
                            "deletes or updates, so they cannot be published",
                            ToString(cascade.child), ToString(cascade.parent)),
                "take the action off that key on the source, or leave that table out with "
                "MAPEXCLUDE",
                dependents.front().route.rule->source.where);
  }
  const std::vector<Mapper::Flow> flows = mapper.FlowsOf(ListedBeside(known, cascade.child));
  const Mapper::Flow* chosen = nullptr;
  const auto rank = [](const Mapper::Flow& flow) {
    return std::pair(flow.route.rule->column_map.has_value(), flow.cut_off);
  };
  for (const Mapper::Flow& flow : flows) {
    if (CanMirror(flow, cascade, dependents.size() == 1) &&
        (chosen == nullptr || rank(flow) < rank(*chosen))) {
      chosen = &flow;
    }
  }
  if (chosen == nullptr) {
    throw NoMirror(cascade, *dependents.front().route.rule);
  }
  const Mapper::Flow least = std::ranges::min(dependents, {}, &Mapper::Flow::cut_off);
  CascadeMirror mirror{
      .cut_off = chosen->cut_off, .least_cut_off = least.cut_off, .dependent = least.route.target};
  if (mirror.cut_off == CutOffs::kEverything) {
    return mirror;
  }
  mirror.table = mapper.TargetOf(*chosen->route.rule, cascade.child);
  DescribeChild(known, cascade.child, *chosen->route.rule, mirror);
  for (const std::string& column : cascade.columns) {
    if (!FindName({column}, NamesOf(mirror.schema->columns))) {
      throw NoMirror(cascade, *chosen->route.rule);
    }
  }
  try {
    std::ignore = mapper.MapsFor(*mirror.schema);
  } catch (const Error& error) {
    // A statement reads a column that the mirror does not keep.
    if (error.Code() == ErrorCode::kNotFound && chosen->route.rule->column_map) {
      throw NoMirror(cascade, *chosen->route.rule);
    }
    throw;
  }
  return mirror;
}

void CheckParentsAreCaptured(const GroupSettings& settings, const TableSchema& child) {
  for (const UnloggedCascade& cascade : child.cascades) {
    for (const TableRule& rule : settings.rules) {
      if (cascade.child != child.table.name ||
          !settings.exclusions.Admit(rule.source, child.table) || !WantsCascade(rule, cascade)) {
        continue;
      }
      const auto takes_parent = [&](const TableRule& other) {
        return other.trail == rule.trail &&
               settings.exclusions.Admit(other.source, ListedBeside(child, cascade.parent)) &&
               TakesAllChanges(other, cascade);
      };
      if (rule.target || std::ranges::none_of(settings.rules, takes_parent)) {
        throw Error(ErrorCode::kNotSupported,
                    fmt::format("the source does not log the rows of {} that its foreign key to {} "
                                "deletes or updates, so Replicat needs both tables, under their "
                                "own names, with every change of the second",
                                ToString(cascade.child), ToString(cascade.parent)),
                    fmt::format("write TABLE {}; for the same trail, and leave filters on it and "
                                "TARGET on either to the Replicat",
                                ToString(cascade.parent)),
                    rule.source.where);
      }
    }
  }
}

}  // namespace trailgate
