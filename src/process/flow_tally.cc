#include "process/flow_tally.h"

namespace trailgate {

FlowCounts& FlowTally::Sheet::Of(std::size_t flow) {
  if (flow >= line_of_.size()) {
    line_of_.resize(flow + 1);
  }
  std::size_t& line = line_of_[flow];
  if (line >= lines_.size() || lines_[line].flow != flow) {
    line = lines_.size();
    lines_.push_back({flow});
  }
  return lines_[line].counts;
}

std::size_t FlowTally::Register(const Flow& flow) {
  return monitor_.Register(flow);
}

void FlowTally::Count(std::size_t flow, Operation operation) {
  FlowCounts& counts = open_.Of(flow);
  counts.inserts += operation == Operation::kInsert ? 1 : 0;
  counts.updates += operation == Operation::kUpdate ? 1 : 0;
  counts.deletes += operation == Operation::kDelete ? 1 : 0;
}

void FlowTally::Commit() {
  for (const auto& [flow, counts] : open_.Lines()) {
    FlowCounts& total = committed_.Of(flow);
    total.inserts += counts.inserts;
    total.updates += counts.updates;
    total.deletes += counts.deletes;
    total.truncates += counts.truncates;
  }
  open_.Clear();
}

void FlowTally::Publish() {
  if (!committed_.Lines().empty()) {
    monitor_.Count(committed_.Lines());
    committed_.Clear();
  }
}

}  // namespace trailgate
