#include "copy/foreign_keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "connectors/open.h"
#include "copy/table_flow.h"
#include "home/pause.h"

namespace trailgate {
namespace {

bool WaitsForKeys(const TableLoads::value_type& entry) {
  return entry.second.lacks_foreign_keys && entry.second.state == TableLoad::State::kJoined;
}

// The transactions as of which the tables stand.
std::set<Csn> MomentsOf(const std::vector<TablePair>& pairs, const TableLoads& loads,
                        Csn replicat) {
  std::set<Csn> moments;
  for (const TablePair& pair : pairs) {
    const auto load = loads.find(pair);
    moments.insert(std::max(replicat, load == loads.end() ? 0 : load->second.csn));
  }
  return moments;
}

}  // namespace

bool AwaitsParent(const TableDefinition& table, const Feed& feed,
                  const std::map<TableName, Csn>& starts) {
  const TableSelection selection = SelectionOf(feed);
  return std::ranges::any_of(table.foreign_keys, [&](const TableDefinition::ForeignKey& key) {
    return !starts.contains(key.parent) && selection.Find({key.parent}) != nullptr &&
           feed.replicat.settings.loads_new_tables;
  });
}

void AddWaitingForeignKeys(const Feed& feed, Handover& handover, Log& log) {
  const TableLoads loads = handover.Loads();
  if (std::ranges::none_of(loads, WaitsForKeys)) {
    return;
  }
  std::vector<TablePair> pairs;
  std::vector<TablePair> copies;
  std::vector<TableName> sources;
  std::vector<TablePair> waiting;
  bool some_are_held = false;
  for (const TableFlow& flow :
       ListFlows(feed, *OpenCaptureSetup(feed.source, log), handover.Connection())) {
    const auto load = loads.find(flow.Pair());
    if (!flow.is_plain || !flow.target_exists) {
      continue;
    }
    pairs.push_back(flow.Pair());
    copies.push_back({flow.source->table.name, flow.target});
    if (load != loads.end() && WaitsForKeys(*load)) {
      sources.push_back(flow.source->table.name);
      waiting.push_back(flow.Pair());
    }
    some_are_held =
        some_are_held || (load != loads.end() && load->second.state != TableLoad::State::kJoined);
  }
  const auto definitions = OpenDefinitionReader(feed.source)->Define(sources);
  std::vector<TableMaker::NewTable> tables;
  std::vector<TablePair> finished;
  const std::map<TableName, Csn> starts = CaptureStarts(*OpenCaptureSetup(feed.source, log));
  for (std::size_t index = 0; index < waiting.size(); ++index) {
    if (!AwaitsParent(*definitions[index], feed, starts)) {
      finished.push_back(waiting[index]);
    }
    if (definitions[index]->HasLinks()) {
      tables.push_back({definitions[index], waiting[index].target});
    }
  }
  const std::string& replicat = feed.replicat.group.name;
  std::optional<Pause> pause(std::in_place, replicat, Pause::Then::kReload, log);
  const std::set<Csn> moments = MomentsOf(pairs, loads, handover.ReplicatCheckpoint().csn);
  if (!tables.empty() &&
      (some_are_held || (moments.size() > 1 && !pause->RunTo(*moments.rbegin())))) {
    log.Info(fmt::format("The new tables get their foreign keys once {} has caught up: {}.",
                         replicat,
                         feed.replicat.settings.loads_new_tables
                             ? "it will add them itself"
                             : "give the ADD TABLE command again while it is running"));
    return;
  }
  const std::unique_ptr<TableMaker> maker = OpenTableMaker(feed.Target(), log);
  maker->AddForeignKeys(tables, copies);
  handover.NoteForeignKeys(finished);
  pause.reset();
  maker->ValidateForeignKeys();
}

}  // namespace trailgate
