#pragma once

#include <cstddef>
#include <vector>

#include "home/monitor.h"
#include "model/record.h"

namespace trailgate {

// Counts that the monitor has not been told yet. It holds only the flows that have any, so that a
// commit costs nothing for the others.
class FlowSheet {
 public:
  // Valid until the next call.
  [[nodiscard]] FlowCounts& Of(std::size_t flow) {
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

  [[nodiscard]] std::uint64_t& Of(std::size_t flow, Operation operation) {
    FlowCounts& counts = Of(flow);
    if (operation == Operation::kUpdate) {
      return counts.updates;
    }
    return operation == Operation::kInsert ? counts.inserts : counts.deletes;
  }

  [[nodiscard]] const std::vector<CountedFlow>& Lines() const { return lines_; }
  void Clear() { lines_.clear(); }

 private:
  std::vector<CountedFlow> lines_;
  // By flow. An entry is stale unless its line names that flow.
  std::vector<std::size_t> line_of_;
};

}  // namespace trailgate
