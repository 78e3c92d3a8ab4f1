#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace trailgate {

// Commit sequence number: rises with the source's commit order.
using Csn = std::uint64_t;

// A point between transactions in a source's log.
struct SourcePosition {
  // Every transaction up to and including this one lies before the point.
  Csn csn = 0;
  // Bytes with which the source resumes here. Only its connector can read them.
  std::string token;

  bool operator==(const SourcePosition&) const = default;
};

// A point between transactions in a trail. The default is the start of the trail.
struct TrailPosition {
  // The number of the file.
  std::uint32_t sequence = 0;
  // Rises through the file; GoldenGate's relative byte address.
  std::uint64_t offset = 0;

  auto operator<=>(const TrailPosition&) const = default;
};

}  // namespace trailgate
