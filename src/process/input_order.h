#pragma once

#include <algorithm>
#include <span>

#include "home/group.h"
#include "model/position.h"
#include "trail/pump_token.h"

namespace trailgate {

// Compares positions in an Extract's input. In a database's log, CSNs decide. In a pump's trail the
// tokens do, as its CSNs start again if its writer is replaced.
class InputOrder {
 public:
  explicit InputOrder(const Group& group) : is_pump_(!group.trail.empty()) {}

  [[nodiscard]] bool IsPump() const { return is_pump_; }

  [[nodiscard]] bool Precedes(const SourcePosition& left, const SourcePosition& right) const {
    return is_pump_ ? SortKeyOfPumpToken(left.token) < SortKeyOfPumpToken(right.token)
                    : left.csn < right.csn;
  }

  [[nodiscard]] const SourcePosition& Earliest(std::span<const SourcePosition> positions) const {
    return *std::ranges::min_element(
        positions, [this](const auto& left, const auto& right) { return Precedes(left, right); });
  }

 private:
  bool is_pump_;
};

}  // namespace trailgate
