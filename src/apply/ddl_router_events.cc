// What DdlRouter does about the EVENTACTIONS of DDL clauses.

#include "apply/ddl_router.h"
#include "mapping/ddl_events.h"

namespace trailgate {

bool DdlRouter::Act(const Ddl& ddl, const ChangeContext& place, bool starts_batch) {
  const SourceChange change{.place = ContextOfDdl(ddl, place)};
  if (parts_.changes.IsPassedOver(place)) {
    if (!parts_.changes.IgnoresTransaction()) {
      Discard(ddl, place, "its transaction is passed over");
    }
    return false;
  }
  std::vector<Event> events;
  for (const auto& [actions, pair] : Fired(ddl)) {
    events.push_back(FireForDdl(*actions, parts_.settings, parts_.process, change.place));
    if (actions->skip == EventActions::Skip::kRecord) {
      FlowCounts& counts = parts_.batch.Counts().Of(pair);
      ++(actions->discard ? counts.discards : counts.ignores);
    }
  }
  return parts_.changes.ActOnDdl(events, change, starts_batch);
}

// A clause fires once for a change, however many targets it matches.
std::map<const EventActions*, TablePair> DdlRouter::Fired(const Ddl& ddl) const {
  std::map<const EventActions*, TablePair> fired;
  if (ActionsForDdl(parts_.settings).empty()) {
    return fired;
  }
  std::vector<TablePair> pairs;
  const auto add_flows = [&](const ListedTable& source) {
    for (const Mapper::Flow& flow : parts_.mapper.FlowsOf(source)) {
      pairs.push_back({source.name, flow.route.target});
    }
  };
  if (!ddl.from_uncaptured) {
    add_flows(ddl.table);
  }
  if (ddl.new_name && !ddl.to_uncaptured) {
    add_flows(*ddl.new_name);
  }
  const auto try_on = [&](const DdlSubject& subject, const TablePair& pair) {
    for (const EventActions* const actions : ActionsForDdl(parts_.settings, subject)) {
      fired.emplace(actions, pair);
    }
  };
  for (const TablePair& pair : pairs) {
    try_on({ddl, true, parts_.mapper.Listed(pair.target)}, pair);
  }
  if (pairs.empty()) {
    try_on({ddl, false, ddl.table, ddl.new_name}, {ddl.table.name, ddl.table.name});
  }
  return fired;
}

}  // namespace trailgate
