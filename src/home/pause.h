#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "home/control.h"
#include "model/position.h"

// How a command keeps a Replicat still for a moment, whether or not that is running.
namespace trailgate {

// The Replicat answers the first two once it stands still, and stays so until the asker hangs up.
inline constexpr std::string_view kPauseRequest = "PAUSE";
inline constexpr std::string_view kPauseForChangeRequest = "PAUSE FOR CHANGE";
// From whoever has paused it, and followed by a CSN.
inline constexpr std::string_view kRunToRequest = "RUN TO ";
// For any group.
inline constexpr std::string_view kReloadRequest = "RELOAD TABLES";

// Locked for as long as a Pause exists. A Replicat reads its checkpoint only once it is free.
[[nodiscard]] File OpenPauseLock(std::string_view replicat);

// While it exists, the Replicat has committed all that it has read, and reads no more. If this
// process dies, the Replicat goes on.
class Pause {
 public:
  enum class Then : std::uint8_t {
    kGoOn,
    // It reads its loads and describes its tables again, so these may be changed.
    kReload,
  };

  // Says so if it has to wait long. Each wait throws kUnavailable after `patience`, and kStopped.
  Pause(std::string_view replicat, Then then, Log& log,
        std::optional<Milliseconds> patience = std::nullopt);

  // Lets the Replicat apply every transaction up to and including `csn`, and no other; it must not
  // be past it. Returns false if it is not running or ends on the way, or if its trail ends short
  // of that because a group which feeds it is not running.
  [[nodiscard]] bool RunTo(Csn csn);

 private:
  // Returns whether the request was carried out.
  bool Await(ControlCall& call, std::string_view purpose) const;
  void WaitUntil(const std::function<bool()>& is_done, std::string_view purpose) const;

  std::string replicat_;
  Log& log_;
  std::optional<Milliseconds> patience_;
  // Before the lock, so that this is free by the time that the Replicat goes on.
  std::optional<ControlCall> call_;
  File lock_;
};

// Has a group, if it is running, take its TABLE, MAP and exclusion statements from its file again.
// Throws a mistake in the file, and the group then goes on as it was.
void ReloadTables(std::string_view group);

}  // namespace trailgate
