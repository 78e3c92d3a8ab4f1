#include "process/load/target_census.h"

#include <algorithm>

#include "base/text.h"
#include "connectors/open.h"
#include "mapping/target_names.h"

namespace trailgate {
namespace {

// A key that the target fills in by itself tells no two copies of a row apart.
bool IsGivenByLoad(const std::string& column, const TableRule& rule, const TableSchema& source) {
  const auto is_assigned = [&](const Assignment& assignment) {
    return EqualsIgnoreCase(assignment.name.text, column);
  };
  if (rule.column_map && std::ranges::any_of(rule.column_map->assignments, is_assigned)) {
    return true;
  }
  return std::ranges::any_of(source.columns,
                             [&](const Column& own) { return EqualsIgnoreCase(own.name, column); });
}

}  // namespace

TargetCensus::TargetCensus(const GroupSettings& settings, Log& log)
    : settings_(settings),
      catalog_(OpenTarget(settings.database)),
      maker_(TakesMessages(settings.database) ? nullptr : OpenTableMaker(settings.database, log)),
      listed_(catalog_->ListTables()) {
  for (const ListedTable& table : listed_) {
    const auto may_reach = [&](const TableRule& rule) {
      return rule.target && MayFeedFromElsewhere(rule, {}, table.name, std::nullopt);
    };
    if (std::ranges::any_of(settings.rules, may_reach)) {
      Examine(table.name);
    }
  }
}

const TargetCensus::Finding& TargetCensus::Examine(const TableName& target) {
  if (const auto known = findings_.find(target); known != findings_.end()) {
    return known->second;
  }
  Finding finding;
  try {
    finding.has_rows = maker_ != nullptr && maker_->HasRows(target);
    finding.table = catalog_->DescribeTable(target);
  } catch (const Error& error) {
    if (error.IsInterruption()) {
      throw;
    }
    finding.failure = error;
  }
  return findings_[target] = finding;
}

std::vector<Route> TargetCensus::RoutesOf(const TableSchema& source) const {
  const auto has = [&](const TablePattern& name) { return FindTable(name, listed_).has_value(); };
  const auto target_of = [&](const TableRule& rule) {
    const TablePattern name = TargetNameFor(rule, source.table.name, has);
    if (catalog_->AsPublisher() != nullptr) {
      return catalog_->NameToMake(name);
    }
    return FindTable(name, listed_, settings_.match_names_exactly).value_or(TableName());
  };
  SilentLog silent;
  std::vector<Route> routes = RoutesFor(settings_, source.table, target_of, silent);
  std::erase_if(routes, [](const Route& route) {
    return route.only_events || route.target.name.empty() ||
           !route.rule->toggles.operations.inserts;
  });
  return routes;
}

bool TargetCensus::HasRows(const TableName& target) {
  return Of(target).has_rows;
}

bool TargetCensus::RefusesRepeats(const Route& route, const TableSchema& source) {
  const TargetTable& table = *Of(route.target).table;
  // A unique key lets in any number of rows that have a NULL in it.
  const auto tells_apart = [&](std::size_t index) {
    const TargetColumn& column = table.columns[index];
    return !column.nullable && IsGivenByLoad(column.name, *route.rule, source);
  };
  return std::ranges::any_of(table.unique_keys, [&](const std::vector<std::size_t>& key) {
    return std::ranges::all_of(key, tells_apart);
  });
}

const TargetCensus::Finding& TargetCensus::Of(const TableName& target) {
  const Finding& finding = Examine(target);
  if (finding.failure) {
    throw Error(*finding.failure);
  }
  return finding;
}

bool LoadsAPart(const Route& route, const TableSchema& source) {
  return source.load == TableSchema::Load::kPart || !route.rule->filters.empty();
}

}  // namespace trailgate
