#include "copy/new_partitions.h"

#include "connectors/open.h"
#include "copy/load_mark.h"

namespace trailgate {

bool AddNewPartitions(const Feed& feed, std::span<const TableFlow> flows, Log& log) {
  std::vector<TableName> sources;
  std::vector<TableName> targets;
  for (const TableFlow& flow : flows) {
    if (flow.IsSoleMirror()) {
      sources.push_back(flow.source->table.name);
      targets.push_back(flow.target);
    }
  }
  if (sources.empty()) {
    return false;
  }
  const auto definitions = OpenDefinitionReader(feed.source)->Define(sources);
  const std::unique_ptr<TableMaker> maker =
      LoadMark(feed, OpenCaptureSetup(feed.source, log)->Facts().site)
          .OpenMaker(EndsOf(flows), log);
  bool has_added = false;
  for (std::size_t index = 0; index < targets.size(); ++index) {
    has_added = maker->AddPartitions({definitions[index], targets[index]}) || has_added;
  }
  return has_added;
}

bool AddNewPartitions(const Feed& feed, Log& log) {
  return AddNewPartitions(
      feed, ListFlows(feed, *OpenCaptureSetup(feed.source, log), *OpenTarget(feed.Target())), log);
}

}  // namespace trailgate
