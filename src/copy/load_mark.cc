#include "copy/load_mark.h"

#include <utility>

#include "apply/path_guard.h"
#include "apply/run_mark.h"
#include "connectors/open.h"
#include "copy/checkpoint_key.h"
#include "home/source_sites.h"

namespace trailgate {

LoadMark::LoadMark(const Feed& feed, std::string source_site)
    : feed_(feed),
      key_(CheckpointKeyOf(AsStoredNow(feed.replicat.group))),
      source_site_(std::move(source_site)) {
  NoteSourceSite(feed.source, source_site_);
}

std::string LoadMark::Of(std::span<const TablePair> tables) const {
  RunMark mark;
  for (const auto& [source, target] : tables) {
    Transit transit{.target = target};
    DescribeJourney({{{source_site_, source}}, feed_.replicat.settings.tag, key_.table}, transit);
    mark.Add(transit);
  }
  return mark.Text();
}

void LoadMark::Put(std::span<const TablePair> tables, Target& target) const {
  std::ignore = target.StartMarking(key_);
  target.Mark(Of(tables));
}

std::unique_ptr<TableMaker> LoadMark::OpenMaker(std::span<const TablePair> tables, Log& log) const {
  std::unique_ptr<TableMaker> maker = OpenTableMaker(feed_.Target(), log);
  if (!tables.empty()) {
    maker->Mark(Of(tables));
  }
  return maker;
}

void LoadMark::Require(std::span<const TableFlow> flows, Target& target) const {
  const Marking marking = target.StartMarking(key_);
  for (const TableFlow& flow : flows) {
    if (marking.hindrance && flow.target_exists) {
      RequireMarks(marking, target, *target.DescribeTable(flow.target));
    }
  }
}

std::vector<TablePair> EndsOf(std::span<const TableFlow> flows) {
  std::vector<TablePair> ends;
  ends.reserve(flows.size());
  for (const TableFlow& flow : flows) {
    ends.push_back({flow.source->table.name, flow.target});
  }
  return ends;
}

}  // namespace trailgate
