#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "home/report.h"
#include "home/status.h"
#include "params/manager_settings.h"

namespace trailgate {

// LAGREPORT, LAGINFO, LAGCRITICAL, UPREPORT and DOWNREPORT. A lag is logged when it crosses a
// threshold, without waiting for the next report.
class LagWatch {
 public:
  LagWatch(const ManagerSettings& settings, Report& report);

  void Watch(const std::vector<GroupStatus>& groups, Timestamp now);

 private:
  enum class Level : std::uint8_t { kLow, kNotable, kCritical };

  [[nodiscard]] Level LevelOf(std::chrono::seconds lag) const;
  void WatchLag(const GroupStatus& group, bool report_due, Timestamp now);

  const ManagerSettings& settings_;
  Report& report_;
  std::map<std::string, Level> levels_;
  Timestamp last_lag_report_;
  Timestamp last_up_report_;
  Timestamp last_down_report_;
};

}  // namespace trailgate
