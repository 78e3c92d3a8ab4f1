#pragma once

#include <vector>

#include "home/flow_sheet.h"
#include "mapping/mapper.h"

namespace trailgate {

// Counts the rows of the target's open transaction.
class Tally {
 public:
  explicit Tally(Monitor& monitor) : monitor_(monitor) {}

  // Valid until the next call.
  [[nodiscard]] FlowCounts& Of(BoundMap& bound) { return sheet_.Of(FlowOf(bound)); }
  [[nodiscard]] std::uint64_t& Of(BoundMap& bound, Operation operation) {
    return sheet_.Of(FlowOf(bound), operation);
  }

  [[nodiscard]] FlowCounts& Of(const TablePair& pair) {
    return sheet_.Of(monitor_.Register({pair.source, pair.target}));
  }

  // Starts again from nothing.
  [[nodiscard]] std::vector<CountedFlow> Take() {
    std::vector<CountedFlow> lines = sheet_.Lines();
    sheet_.Clear();
    return lines;
  }

 private:
  [[nodiscard]] std::size_t FlowOf(BoundMap& bound) {
    if (!bound.flow) {
      bound.flow =
          monitor_.Register({bound.map.Source().table.name, bound.map.Layout().table->name});
    }
    return *bound.flow;
  }

  Monitor& monitor_;
  FlowSheet sheet_;
};

}  // namespace trailgate
