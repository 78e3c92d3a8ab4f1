#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "copy/verify/rows.h"

namespace trailgate::verify {

// Its rows are valid only while it is being handed over.
struct Difference {
  DifferenceKind kind = DifferenceKind::kChanged;
  // Empty for an extra row.
  Row expected;
  // Empty for a missing one.
  Row found;
  std::uint64_t copies = 1;
  // For a changed row.
  std::vector<std::size_t> places;
  // Why this very row may be right after all; empty if nothing says so.
  std::string_view doubt;
  // Changes that the target has yet to get touch its key.
  bool in_flight = false;
};

using DifferenceSink = std::function<void(const Difference&)>;

}  // namespace trailgate::verify
