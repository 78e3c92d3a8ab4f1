#pragma once

#include <cstddef>
#include <vector>

#include "home/monitor.h"
#include "model/record.h"

namespace trailgate {

// Counts an Extract's changes, and tells the monitor of those in whole transactions.
class FlowTally {
 public:
  explicit FlowTally(Monitor& monitor) : monitor_(monitor) {}

  // Returns the number by which the flow is counted.
  [[nodiscard]] std::size_t Register(const Flow& flow);

  void Count(std::size_t flow, Operation operation);
  void CountTruncate(std::size_t flow) { ++open_.Of(flow).truncates; }
  void Commit();

  // Call it when all that was committed is durable.
  void Publish();

 private:
  // Holds only the flows that have changes, so that a commit costs nothing for the others.
  class Sheet {
   public:
    [[nodiscard]] FlowCounts& Of(std::size_t flow);
    [[nodiscard]] const std::vector<CountedFlow>& Lines() const { return lines_; }
    void Clear() { lines_.clear(); }

   private:
    std::vector<CountedFlow> lines_;
    // By flow. An entry is stale unless its line names that flow.
    std::vector<std::size_t> line_of_;
  };

  Monitor& monitor_;
  Sheet open_;
  Sheet committed_;
};

}  // namespace trailgate
