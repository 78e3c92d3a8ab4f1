#include "copy/bad_value_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "connectors/open.h"
#include "mapping/rule_queries.h"
#include "model/date_text.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostBadColumnsNamed = 10;

// Whoever has written filters, columns or error rules may have provided for such values.
bool PassesEveryValue(const Feed& feed, const TableFlow& flow) {
  const auto is_plain = [](const Stage& stage) {
    return std::ranges::all_of(stage.settings.rules, IsPlain);
  };
  return IsPlain(*flow.rule) && flow.rule->error_rules.empty() &&
         std::ranges::all_of(feed.upstream, is_plain);
}

bool LacksRuleFor(const Column& column, const Feed& feed) {
  const bool is_date = HasDate(column.type.logical);
  const auto has_rule = [&](const Stage& stage) {
    // No rule alters a key's NUL.
    return is_date ? stage.settings.bad_dates.has_value()
                   : stage.settings.bad_characters.has_value() && !column.in_key;
  };
  const bool is_text =
      column.type.logical == LogicalType::kText || column.type.logical == LogicalType::kAny;
  return (is_date || is_text) && !has_rule(feed.replicat) &&
         std::ranges::none_of(feed.upstream, has_rule);
}

// A table of the user's own may keep dates as text, and text as bytes.
bool HoldsThemAnyway(const BadValues& values, const TargetTable& table) {
  const LogicalType safe =
      values.kind == BadValues::Kind::kBadDate ? LogicalType::kText : LogicalType::kBinary;
  return std::ranges::any_of(table.columns, [&](const TargetColumn& column) {
    return EqualsIgnoreCase(column.name, values.column) && column.type.logical == safe;
  });
}

Error BadValueProblem(BadValues::Kind kind, std::vector<std::string> places, const Feed& feed) {
  if (places.size() > kMostBadColumnsNamed) {
    const std::size_t more = places.size() - kMostBadColumnsNamed;
    places.resize(kMostBadColumnsNamed);
    places.push_back(fmt::format("{} more columns", more));
  }
  const std::string& replicat = feed.replicat.group.name;
  if (kind == BadValues::Kind::kBadDate) {
    return {ErrorCode::kRowRefused,
            fmt::format("the target cannot hold dates such as 0000-00-00, which are in {}",
                        fmt::join(places, ", ")),
            fmt::format("give a new sync --replace-bad-date null, or a date in place of null; or "
                        "write REPLACEBADDATE NULL in the parameter file of {}",
                        replicat)};
  }
  return {ErrorCode::kRowRefused,
          fmt::format("the target cannot hold text with a NUL, which is in {}",
                      fmt::join(places, ", ")),
          fmt::format("give a new sync --replace-bad-char escape, skip, space or null; or write "
                      "REPLACEBADCHAR ESCAPE in the parameter file of {}. In a key, change the "
                      "value on the source",
                      replicat)};
}

}  // namespace

std::vector<Error> FindBadValueProblems(const Feed& feed, const LoadPlan& plan, Catalog& target) {
  std::map<TableName, const TableFlow*> flows;
  std::vector<TableSchema> tables;
  for (const LoadTask& task : plan.tasks) {
    const TableFlow& flow = *task.flow;
    if (task.copies && PassesEveryValue(feed, flow) &&
        flows.emplace(flow.source->table.name, &flow).second) {
      std::erase_if(tables.emplace_back(*flow.source).columns,
                    [&](const Column& column) { return !LacksRuleFor(column, feed); });
    }
  }
  std::map<BadValues::Kind, std::vector<std::string>> places;
  for (const BadValues& values : FindRefusedValues(feed.source, tables, feed.Target())) {
    const TableFlow& flow = *flows.at(values.table);
    if (!flow.target_exists || !HoldsThemAnyway(values, *target.DescribeTable(flow.target))) {
      places[values.kind].push_back(fmt::format("{}.{} ({} {})", ToString(values.table),
                                                values.column, values.rows,
                                                values.rows == 1 ? "row" : "rows"));
    }
  }
  std::vector<Error> problems;
  problems.reserve(places.size());
  for (const auto& [kind, list] : places) {
    problems.push_back(BadValueProblem(kind, list, feed));
  }
  return problems;
}

}  // namespace trailgate
