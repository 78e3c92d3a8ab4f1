#pragma once

#include <memory>
#include <optional>
#include <string>

#include "model/load_output.h"
#include "model/remote_host.h"
#include "trail/trail_store.h"

namespace trailgate {

struct RemoteStoreOptions {
  // As written after RMTTRAIL. Only the receiver can tell which file that is.
  std::string trail;
  // The sending Extract's name. The receiver keeps the trail for this group of this home.
  std::string group;
  // Set if it is a load's file, or goes to a task.
  std::optional<LoadOutput> load;
};

class RemoteStore : public TrailStore {
 public:
  // For RMTTASK, after Sync(): whether the Replicat has committed the load. Throws if it has
  // failed.
  [[nodiscard]] virtual bool TaskHasApplied() = 0;
};

// A trail in another home. Nothing is sent until Recover(), which connects anew each time.
//
// A cut link, a silent or absent Manager and a full disk over there are thrown as kUnavailable;
// homes that are not paired as kLoginRefused; and a trail that has another writer as kFenced.
[[nodiscard]] std::unique_ptr<RemoteStore> OpenRemoteStore(const RemoteHost& host,
                                                           RemoteStoreOptions options);

}  // namespace trailgate
