#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "home/report.h"
#include "home/status.h"
#include "params/manager_settings.h"

namespace trailgate {

// AUTOSTART and AUTORESTART. It goes by the groups' statuses alone, so it does not matter who
// started them.
class Supervisor {
 public:
  using Launcher = std::function<void(const std::string& name)>;

  Supervisor(const ManagerSettings& settings, Report& report, Launcher launch,
             SteadyClock::time_point now);

  void Watch(const std::vector<GroupStatus>& groups, SteadyClock::time_point now);

  // Logs that Manager is about to start this group.
  void Announce(const std::string& name);

 private:
  struct Restarts {
    // The run that was last seen, or started from here. Any other is somebody's fresh attempt.
    std::uint32_t run = 0;
    bool abend_logged = false;
    std::uint32_t attempts = 0;
    SteadyClock::time_point first_attempt;
    std::optional<SteadyClock::time_point> due;
    bool given_up = false;
  };

  void Start(const GroupStatus& group);
  void WatchGroup(const GroupStatus& group, SteadyClock::time_point now);
  void RestartIfDue(const GroupStatus& group, const RestartRule& rule, SteadyClock::time_point now);

  const ManagerSettings& settings_;
  Report& report_;
  Launcher launch_;
  // Empty once it has been done.
  std::optional<SteadyClock::time_point> autostart_at_;
  std::map<std::string, Restarts> restarts_;
};

}  // namespace trailgate
