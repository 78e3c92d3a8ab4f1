#pragma once

#include <string>

namespace trailgate {

// Sixteen hexadecimal digits that tell one home, group or trail from every other.
[[nodiscard]] std::string RandomId();

}  // namespace trailgate
