#include "mapping/mapper.h"

#include <fmt/core.h>

#include <algorithm>

#include "mapping/target_names.h"

namespace trailgate {

Mapper::Mapper(const GroupSettings& settings, std::span<const GroupSettings> rivals,
               Catalog& catalog, Log& log)
    : settings_(settings), rivals_(rivals), catalog_(catalog), log_(log) {}

void Mapper::CheckNamedTargets() {
  for (const TableRule& rule : settings_.rules) {
    if (rule.target && !HasWildcard(*rule.target)) {
      std::ignore = FindTarget(*rule.target);
    }
  }
}

std::span<TableMap> Mapper::MapsFor(const TableSchema& source) {
  auto found = resolved_.find(&source);
  if (found == resolved_.end()) {
    found = resolved_.emplace(&source, Resolved{source.shared_from_this(), Resolve(source)}).first;
  }
  return found->second.maps;
}

TruncateStep Mapper::MapTruncate(const TruncateRecord& truncate) {
  TruncateStep step;
  for (const TruncatedTable& table : truncate.tables) {
    for (const TableMap& map : MapsFor(*table.schema)) {
      if (Follows(map, table.schema->table)) {
        step.parts.push_back({map.Layout().table, std::string(table.partition),
                              std::string(table.partition_bounds)});
      }
    }
  }
  return step;
}

void Mapper::Forget() {
  resolved_.clear();
  layouts_.clear();
  targets_.clear();
  listed_.clear();
}

std::vector<TableMap> Mapper::Resolve(const TableSchema& source) {
  struct Route {
    const TableRule* rule;
    std::shared_ptr<const TargetTable> target;
  };
  std::vector<Route> routes;
  for (const TableRule& rule : settings_.rules) {
    if (!rule.target || !Matches(rule.source, source.table) ||
        settings_.exclusions.Remove(rule.source, source.table)) {
      continue;
    }
    Route route{&rule, FindTarget(TargetNameFor(*rule.target, source.table.name))};
    const auto twin = std::ranges::find(routes, route.target, &Route::target);
    if (twin == routes.end()) {
      routes.push_back(std::move(route));
    } else if (HasWildcard(twin->rule->source) && !HasWildcard(rule.source)) {
      twin->rule = &rule;
    }
  }
  if (routes.empty()) {
    log_.Info(
        fmt::format("No MAP takes {}; its changes are passed over.", ToString(source.table.name)));
  }
  std::vector<TableMap> maps;
  for (const Route& route : routes) {
    Pairing pairing = PairColumns(*route.rule, source, route.target);
    maps.emplace_back(*route.rule, source, Share(std::move(pairing.layout)),
                      std::move(pairing.sources));
  }
  return maps;
}

std::shared_ptr<const TargetTable> Mapper::FindTarget(const TablePattern& name) {
  std::optional<TableName> found = FindTable(name, listed_);
  if (!found) {
    listed_ = catalog_.ListTables();
    found = FindTable(name, listed_);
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

const RowLayout& Mapper::Share(RowLayout layout) {
  std::deque<RowLayout>& known = layouts_[layout.table->name];
  const auto same = std::ranges::find(known, layout);
  return same != known.end() ? *same : known.emplace_back(std::move(layout));
}

bool Mapper::Follows(const TableMap& map, const ListedTable& source) const {
  if (map.Rule().truncates != TruncatePolicy::kUnstated) {
    return map.Rule().truncates == TruncatePolicy::kGet;
  }
  const TableName& target = map.Layout().table->name;
  const auto check = [&](const GroupSettings& group, const std::optional<ListedTable>& own) {
    for (const TableRule& rule : group.rules) {
      if (MayFeedFromElsewhere(rule, group.exclusions, target, own)) {
        throw Error(
            ErrorCode::kInvalidInput,
            fmt::format("{} was truncated, but the MAP at {} may feed its target {} with "
                        "other rows",
                        ToString(source.name), ToString(rule.source.where), ToString(target)),
            "write GETTRUNCATES above this MAP to empty the target, or IGNORETRUNCATES to "
            "keep its rows",
            map.Rule().source.where);
      }
    }
  };
  check(settings_, source);
  for (const GroupSettings& rival : rivals_) {
    check(rival, std::nullopt);
  }
  return true;
}

}  // namespace trailgate
