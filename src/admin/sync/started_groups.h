#pragma once

#include <string>
#include <vector>

#include "base/log.h"

namespace trailgate {

// The groups that a sync runs in the background, and stops when it ends. A killed sync leaves them
// running, so they are also noted in the home, for the next one to stop.
class StartedGroups {
 public:
  // Stops those of an earlier sync, which may have read their files before an edit.
  StartedGroups(const std::vector<std::string>& names, Log& log);
  StartedGroups(const StartedGroups&) = delete;
  StartedGroups& operator=(const StartedGroups&) = delete;
  ~StartedGroups();

  // One that someone else runs is left to them.
  void Start(const std::string& name);

 private:
  Log& log_;
  std::vector<std::string> started_;
};

}  // namespace trailgate
