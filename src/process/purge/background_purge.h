#pragma once

#include <filesystem>
#include <thread>

#include "home/report.h"
#include "params/manager_settings.h"

namespace trailgate {

// PURGEOLDEXTRACTS in a Replicat's file: purges its own trail for as long as this exists, and once
// more at the end. What Manager's rules keep of that trail stays too.
class BackgroundPurge {
 public:
  BackgroundPurge(std::filesystem::path trail, std::vector<PurgeRule> rules, Report& report);

 private:
  void Run(const std::stop_token& stop);

  std::filesystem::path trail_;
  ManagerSettings settings_;
  Report& report_;
  std::jthread thread_;
};

}  // namespace trailgate
