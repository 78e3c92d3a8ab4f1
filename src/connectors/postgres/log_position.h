#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/position.h"

namespace trailgate::postgres {

using Lsn = std::uint64_t;

// PostgreSQL's spelling, such as 0/1A3F2C8. Empty text reads as 0.
[[nodiscard]] Lsn ParseLsn(std::string_view text);
[[nodiscard]] std::string FormatLsn(Lsn lsn);

// Transaction ids wrap around.
[[nodiscard]] inline bool IsXidAtOrPast(std::uint64_t xid, std::uint64_t other) {
  return static_cast<std::int32_t>(static_cast<std::uint32_t>(xid - other)) >= 0;
}

// A point in one history of one cluster's log: every commit record that starts before `lsn` lies
// behind it. A transaction's CSN is the start of its commit record.
struct LogPosition {
  std::uint64_t system_id = 0;
  std::uint32_t timeline = 0;
  Lsn lsn = 0;
};

// Trails store these tokens.
void AppendToken(std::string& out, const LogPosition& position);
[[nodiscard]] LogPosition ParseToken(std::string_view token);

[[nodiscard]] SourcePosition ToSourcePosition(const LogPosition& position);

}  // namespace trailgate::postgres
