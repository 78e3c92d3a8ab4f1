#include "admin/stats_commands.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "admin/chosen_groups.h"
#include "admin/status_views.h"
#include "home/requests.h"
#include "home/statistics.h"
#include "params/options.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

constexpr auto kStatsOptions = std::to_array<std::string_view>(
    {"TOTAL", "DAILY", "HOURLY", "LATEST", "TABLE", "TOTALSONLY", "REPORTRATE", "RESET",
     "REPORTDETAIL", "NOREPORTDETAIL", "REPORTCDR"});

struct RateUnit {
  std::string_view keyword;
  std::string_view name;
  int seconds = 0;
};
constexpr auto kRateUnits =
    std::to_array<RateUnit>({{"HR", "hour", 3600}, {"MIN", "minute", 60}, {"SEC", "second", 1}});

struct StatsOptions {
  // Indexes of periods; none means all.
  std::set<std::size_t> periods;
  std::optional<TablePattern> tables;
  bool totals_only = false;
  std::optional<RateUnit> rate;
  bool reset = false;
};

bool AcceptPeriod(Cursor& arguments, StatsOptions& options) {
  for (std::size_t period = 0; period < kPeriodNames.size(); ++period) {
    if (arguments.Accept(kPeriodNames.at(period))) {
      options.periods.insert(period);
      return true;
    }
  }
  return false;
}

RateUnit TakeRateUnit(Cursor& arguments) {
  for (const RateUnit& unit : kRateUnits) {
    if (arguments.Accept(unit.keyword)) {
      return unit;
    }
  }
  throw arguments.Unexpected("a unit of time", "write REPORTRATE HR, MIN or SEC");
}

StatsOptions ParseStatsOptions(Cursor& arguments) {
  StatsOptions options;
  while (!arguments.AtEnd()) {
    if (arguments.Accept("TABLE")) {
      options.tables = ParseTablePattern(arguments);
    } else if (arguments.Accept("TOTALSONLY")) {
      options.tables = ParseTablePattern(arguments);
      options.totals_only = true;
    } else if (arguments.Accept("REPORTRATE")) {
      options.rate = TakeRateUnit(arguments);
    } else if (arguments.Accept("RESET")) {
      options.reset = true;
    } else if (!AcceptPeriod(arguments, options) &&
               !AcceptOneOf(arguments, "REPORTDETAIL NOREPORTDETAIL REPORTCDR")) {
      throw arguments.UnknownOption(kStatsOptions);
    }
  }
  return options;
}

// A name without a schema means that table in any schema.
std::vector<FlowStatistics> ChooseFlows(std::vector<FlowStatistics> flows,
                                        const StatsOptions& options) {
  if (const std::optional<TablePattern>& tables = options.tables) {
    std::erase_if(flows, [&](const FlowStatistics& entry) {
      return !Matches(*tables, {entry.flow.source, true}) &&
             !Matches(*tables, {entry.flow.target, true});
    });
  }
  if (!options.totals_only) {
    return flows;
  }
  std::vector<FlowStatistics> sums;
  for (const auto& [flow, counts] : flows) {
    if (sums.empty() || sums.back().flow.trail != flow.trail) {
      sums.push_back({{.trail = flow.trail}});
    }
    for (std::size_t period = 0; period < counts.size(); ++period) {
      sums.back().counts.at(period) += counts.at(period);
    }
  }
  return sums;
}

nlohmann::json PeriodsView(const FlowStatistics& entry, const Statistics& statistics,
                           const StatsOptions& options) {
  nlohmann::json periods = nlohmann::json::array();
  for (std::size_t period = 0; period < kPeriodNames.size(); ++period) {
    if (!options.periods.empty() && !options.periods.contains(period)) {
      continue;
    }
    const Timestamp since = statistics.since.at(period);
    nlohmann::json view = CountsView(entry.counts.at(period));
    view["period"] = kPeriodNames.at(period);
    view["since"] = TimeView(since);
    view["seconds"] = std::chrono::duration<double>(statistics.taken - since).count();
    periods.push_back(std::move(view));
  }
  return periods;
}

nlohmann::json StatisticsView(const GroupStatus& group, const Statistics& statistics,
                              const StatsOptions& options) {
  nlohmann::json view = {{"program", ToString(group.kind)},
                         {"group", group.name},
                         {"taken", TimeView(statistics.taken)},
                         {"tables", nlohmann::json::array()}};
  if (options.rate) {
    view["rate"] = {{"unit", options.rate->name}, {"seconds", options.rate->seconds}};
  }
  for (const FlowStatistics& entry : ChooseFlows(statistics.flows, options)) {
    nlohmann::json table = {{"trail", entry.flow.trail},
                            {"periods", PeriodsView(entry, statistics, options)}};
    if (!options.totals_only) {
      table["source"] = ToString(entry.flow.source);
      table["target"] = ToString(entry.flow.target);
    }
    view["tables"].push_back(std::move(table));
  }
  return view;
}

void StatsCommand(const Request& request) {
  ShowStatistics(request, ChooseGroups(request.arguments));
}

}  // namespace

void ShowStatistics(const Request& request, const std::vector<GroupStatus>& groups) {
  const StatsOptions options = ParseStatsOptions(request.arguments);
  const std::string text(options.reset ? kStatsResetRequest : kStatsRequest);
  ForEachGroup(request, ThoseThatCanAnswer(request, groups), [&](const GroupStatus& group) {
    const Statistics statistics = DecodeStatistics(SendToGroup(request, group, text));
    request.reply.Show("statistics", StatisticsView(group, statistics, options));
  });
}

std::span<const Command> StatsCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"STATS",
       "[EXTRACT | REPLICAT | ER] group [, TOTAL | DAILY | HOURLY | LATEST] [, TABLE table] "
       "[, TOTALSONLY table] [, REPORTRATE HR | MIN | SEC] [, RESET]",
       "Show what running groups have done, table by table", StatsCommand, Effect::kReads},
  });
  return kCommands;
}

}  // namespace trailgate
