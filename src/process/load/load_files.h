#pragma once

#include <memory>
#include <vector>

#include "process/running_group.h"
#include "process/trail_outlet.h"
#include "remote/remote_store.h"

namespace trailgate {

// The files and tasks that one attempt at a load writes to. Dropping them gives it up.
class LoadFiles {
 public:
  // `running` must outlive it.
  explicit LoadFiles(const RunningGroup& running);

  // In the order of the settings' trails. They must not outlive this.
  [[nodiscard]] std::vector<TrailOutlet> Outlets() const;

  // Once all is durable: returns when each RMTTASK's Replicat has committed its rows.
  void AwaitTasks(Monitor& monitor, Log& log) const;

 private:
  struct Output {
    const GroupSettings::Trail* line = nullptr;
    std::unique_ptr<TrailWriter> writer;
    // Null but for RMTTASK. The writer owns it.
    RemoteStore* task = nullptr;
  };

  [[nodiscard]] Output Open(const GroupSettings::Trail& line) const;

  const Group& group_;
  std::vector<Output> outputs_;
};

}  // namespace trailgate
