#include "mapping/mapper.h"

#include <fmt/core.h>

#include <algorithm>

#include "mapping/describe_map.h"
#include "mapping/routing.h"
#include "mapping/target_names.h"

namespace trailgate {

Mapper::Mapper(const GroupSettings& settings, std::span<const GroupSettings> rivals,
               const ProcessFacts& process, Catalog& catalog, Log& log)
    : settings_(settings), rivals_(rivals), process_(process), catalog_(catalog), log_(log) {}

void Mapper::CheckNamedTargets() {
  for (const TableRule& rule : settings_.rules) {
    if (rule.target && !HasWildcard(*rule.target)) {
      std::ignore = FindTarget(*rule.target);
    }
  }
}

void Mapper::CheckAhead(const TableSchema& source) {
  if (listed_.empty()) {
    listed_ = catalog_.ListTables();
  }
  bool has_work = false;
  for (const TableRule& rule : settings_.rules) {
    if (!Matches(rule.source, source.table) ||
        settings_.exclusions.Remove(rule.source, source.table)) {
      continue;
    }
    if (!FindTable(TargetNameFor(rule.target.value_or(rule.source), source.table.name), listed_)) {
      return;
    }
    has_work = has_work || !IsPlain(rule);
  }
  if (!has_work) {
    return;
  }
  for (const TableMap& map : Resolve(source)) {
    if (const std::optional<Error>& error = map.LoggingError()) {
      throw Error(*error);
    }
  }
}

std::deque<TableMap>& Mapper::MapsFor(const TableSchema& source) {
  auto found = resolved_.find(&source);
  if (found == resolved_.end()) {
    found = resolved_.emplace(&source, Resolved{source.shared_from_this(), Resolve(source)}).first;
  }
  return found->second.maps;
}

bool Mapper::HasChanged(const TableSchema& source) const {
  if (resolved_.contains(&source)) {
    return false;
  }
  // Partitions share a name, and may order the same columns differently.
  const auto is_same = [](const Column& left, const Column& right) {
    return left.name == right.name && left.type == right.type;
  };
  return std::ranges::any_of(resolved_, [&](const auto& entry) {
    const TableSchema& known = *entry.second.source;
    return known.table.name == source.table.name &&
           !std::ranges::is_permutation(known.columns, source.columns, is_same);
  });
}

bool Mapper::FollowsTruncate(const TableMap& map, const ListedTable& source) const {
  return trailgate::FollowsTruncate(settings_, rivals_, {&map.Rule(), map.Layout().table->name},
                                    source);
}

void Mapper::Forget() {
  resolved_.clear();
  layouts_.clear();
  targets_.clear();
  listed_.clear();
}

std::deque<TableMap> Mapper::Resolve(const TableSchema& source) {
  const auto target_of = [&](const TableRule& rule) {
    return FindTarget(TargetNameFor(rule.target.value_or(rule.source), source.table.name))->name;
  };
  std::deque<TableMap> maps;
  const std::vector<Route> routes = RoutesFor(settings_, source.table, target_of, log_);
  for (const Route& route : routes) {
    TableMap& map =
        maps.emplace_back(settings_, *route.rule, source, process_, targets_.at(route.target));
    map.ShareLayout(Share(map.Layout()));
    if (std::ranges::count(routes, route.target, &Route::target) > 1 ||
        RivalMaps(source.table, route.target)) {
      map.ShareTarget();
    }
    ReportDropped(map, log_);
  }
  if (maps.empty()) {
    log_.Info(
        fmt::format("No MAP takes {}; its changes are passed over.", ToString(source.table.name)));
  }
  return maps;
}

bool Mapper::RivalMaps(const ListedTable& source, const TableName& target) const {
  const auto does_the_same = [&](const TableRule& rule) {
    return Matches(rule.source, source) &&
           FindTable(TargetNameFor(rule.target.value_or(rule.source), source.name), listed_) ==
               target;
  };
  return std::ranges::any_of(rivals_, [&](const GroupSettings& rival) {
    return std::ranges::any_of(rival.rules, does_the_same);
  });
}

std::shared_ptr<const TargetTable> Mapper::FindTarget(const TablePattern& name) {
  std::optional<TableName> found = FindTable(name, listed_, settings_.match_names_exactly);
  if (!found) {
    listed_ = catalog_.ListTables();
    found = FindTable(name, listed_, settings_.match_names_exactly);
  }
  if (!found) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("the target has no table {}",
                            ToString(TableName{name.schema.text, name.table.text})),
                "create it there, correct the TARGET, or leave its source out with MAPEXCLUDE",
                name.where);
  }
  std::shared_ptr<const TargetTable>& table = targets_[*found];
  if (table == nullptr) {
    table = catalog_.DescribeTable(*found);
  }
  return table;
}

const RowLayout& Mapper::Share(const RowLayout& layout) {
  std::deque<RowLayout>& known = layouts_[layout.table->name];
  const auto same = std::ranges::find(known, layout);
  return same != known.end() ? *same : known.emplace_back(layout);
}

}  // namespace trailgate
