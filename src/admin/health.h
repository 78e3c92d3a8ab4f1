#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "home/abend_note.h"

// How a group is doing, in words that hold no secret and no value of a row.
namespace trailgate {

// From best to worst.
enum class Health : std::uint8_t {
  kOk,
  kUnknown,
  kStarting,
  kDifferent,
  kLagging,
  kWaiting,
  kStopped,
  kAbended
};

[[nodiscard]] std::string_view ToString(Health health);

struct Diagnosis {
  Health health = Health::kOk;
  // One line; empty if all is well.
  std::string why;
};

// Manager's LAGCRITICAL, or else half a minute.
[[nodiscard]] std::chrono::seconds LagLimit();

[[nodiscard]] Diagnosis Diagnose(const Group& group, const Status& status,
                                 std::chrono::seconds lag_limit);

// `abend` is from ReadAbend().
[[nodiscard]] std::string SummarizeAbend(const Status& status, const std::optional<Abend>& abend);

}  // namespace trailgate
