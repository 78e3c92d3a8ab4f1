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
  // The first Extract's token for the same point. Empty if that is not known.
  std::string_view origin;
};

[[nodiscard]] std::string EncodePumpToken(const PumpToken& token);

// The part of a token's text that sorts as its position does.
[[nodiscard]] std::string_view SortKeyOfPumpToken(std::string_view text);

// The first Extract's token, from one in any trail: a pump's origin, or else `text` itself.
[[nodiscard]] std::string_view OriginOfToken(std::string_view text);

// The result points into `text`. Throws kDamaged.
[[nodiscard]] PumpToken DecodePumpToken(std::string_view text);

}  // namespace trailgate
