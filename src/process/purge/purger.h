#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "home/report.h"
#include "params/manager_settings.h"
#include "process/purge/purge_plan.h"

namespace trailgate {

// PURGEOLDEXTRACTS. If any group's file cannot be read, nothing is purged: it could be a reader.
class Purger {
 public:
  // With `only`, it leaves every other trail alone.
  Purger(const ManagerSettings& settings, Report& report, std::filesystem::path only = {});

  void PurgeIfDue(SteadyClock::time_point now);

  // The reply to GETPURGEOLDEXTRACTS.
  [[nodiscard]] std::string Describe() const;

 private:
  void Purge(const std::filesystem::path& trail, const std::vector<Group>& groups);

  const ManagerSettings& settings_;
  Report& report_;
  std::filesystem::path only_;
  // For each rule.
  std::vector<SteadyClock::time_point> due_;
  // For each trail, what was last logged as holding it back.
  std::map<std::filesystem::path, std::string> holds_;
};

}  // namespace trailgate
