#pragma once

#include <string>
#include <string_view>

#include "model/position.h"

namespace trailgate {

// The resume token in the trails that a pump writes: a boundary in the trail that it reads.
struct PumpToken {
  TrailPosition position;
  // Empty if that trail had no files yet.
  std::string_view trail_id;
};

// A later position gives a text that sorts later.
[[nodiscard]] std::string EncodePumpToken(const PumpToken& token);

// The result points into `text`. Throws kDamaged.
[[nodiscard]] PumpToken DecodePumpToken(std::string_view text);

}  // namespace trailgate
