#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "base/clock.h"

namespace trailgate {

// REPORTCOUNT: decides when to say how many records have been processed.
class RecordCount {
 public:
  RecordCount() = default;
  RecordCount(std::optional<std::uint64_t> every_records, std::optional<std::chrono::seconds> every,
              Timestamp now);

  // The line for the report, if one is due.
  [[nodiscard]] std::optional<std::string> LineIfDue(std::uint64_t records, Timestamp now);

 private:
  std::uint64_t every_records_ = 0;
  std::optional<std::chrono::seconds> every_;
  Timestamp started_;
  Timestamp last_time_;
  std::uint64_t last_records_ = 0;
};

}  // namespace trailgate
