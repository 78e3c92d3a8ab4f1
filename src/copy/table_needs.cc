#include "copy/table_needs.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "connectors/open.h"
#include "copy/checkpoint_key.h"
#include "copy/foreign_keys.h"
#include "mapping/rule_queries.h"

namespace trailgate {
namespace {

// Its keys are added when that parent is made, which changes `starts`.
bool HasParentToCome(const Feed& feed, const TableFlow& flow, CaptureSetup& source,
                     const std::map<TableName, Csn>& starts) {
  const auto definitions = OpenDefinitionReader(feed.source)->Define({&flow.source->table.name, 1});
  return AwaitsParent(flow.source->table, *definitions.at(0), feed, source, starts);
}

}  // namespace

TableNeeds FindTableNeeds(const Feed& feed, CaptureSetup& source,
                          const std::map<TableName, Csn>& starts) {
  const std::unique_ptr<Target> target = OpenTarget(feed.Target());
  const TableLoads loads = ReadLoads(feed.replicat.group, *target);
  const std::vector<TableFlow> flows = ListFlows(feed, source, *target);
  TableNeeds needs{.some_have_vanished = !VanishedLoads(loads, flows).empty()};
  for (const TableFlow& flow : flows) {
    const auto start = starts.find(flow.source->table.name);
    const auto found = loads.find(flow.Pair());
    const TableLoad load = found == loads.end() ? TableLoad() : found->second;
    if (start == starts.end() || load.IsHeldForRepair()) {
      continue;
    }
    const bool is_joined = load.state == TableLoad::State::kJoined && !load.IsVacated();
    const bool is_due_keys = is_joined && load.lacks_foreign_keys && flow.is_plain &&
                             !HasParentToCome(feed, flow, source, starts);
    if (!feed.replicat.settings.loads_new_tables && !load.IsLeftByDdl() && !is_due_keys) {
      continue;
    }
    if (!is_joined || is_due_keys) {
      needs.unfinished.push_back(flow);
    } else if (load.copied_at < start->second && !flow.is_history) {
      const bool holds_no_others =
          load.may_empty && !flow.shares_target && KeepsNoOtherRows(*flow.rule);
      (holds_no_others ? needs.stale : needs.stale_with_own_rows).push_back(flow);
    }
  }
  return needs;
}

void RequireNoUnloadedRows(const Feed& feed, Target& target) {
  const Group replicat = AsStoredNow(feed.replicat.group);
  if (IsAmidSchemaChange(replicat, target)) {
    return;
  }
  std::set<TableName> recorded;
  for (const auto& [pair, load] : ReadLoads(replicat, target)) {
    recorded.insert(pair.target);
  }
  const std::string checkpoints = replicat.checkpoint_table.value_or(TableName()).name;
  const auto is_known = [&](const ListedTable& table) {
    const std::string& name = table.name.name;
    return recorded.contains(table.name) || name == checkpoints;
  };
  if (std::ranges::all_of(target.ListTables(), is_known)) {
    return;
  }
  // One that has loaded tables before should not need its source in order to start.
  SilentLog silent;
  std::unique_ptr<CaptureSetup> source;
  try {
    source = OpenCaptureSetup(feed.source, silent);
  } catch (const Error&) {
    if (recorded.empty()) {
      throw;
    }
    return;
  }
  const std::unique_ptr<TableMaker> maker = OpenTableMaker(feed.Target(), silent);
  for (const TableFlow& flow : ListFlows(feed, *source, target)) {
    if (flow.target_exists && !recorded.contains(flow.target) && maker->HasRows(flow.target) &&
        !(SelectionOf(feed).ddl && maker->IsPartition(flow.target))) {
      throw Error(
          ErrorCode::kInUse,
          fmt::format("under LOADNEWTABLES, {} would not be kept up: it has rows that {} did not "
                      "load",
                      ToString(flow.target), replicat.name),
          fmt::format("replace them with RELOAD TABLE {}, REPLICAT {}; or remove LOADNEWTABLES",
                      ToString(flow.source->table.name), replicat.name));
    }
  }
}

}  // namespace trailgate
