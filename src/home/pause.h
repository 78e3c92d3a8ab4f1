#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/log.h"
#include "home/control.h"
#include "model/position.h"

// How a command keeps a Replicat still for a moment, whether or not that is running.
namespace trailgate {

// While it exists, the Replicat has committed all that it has read, and reads no more. If this
// process dies, the Replicat goes on.
class Pause {
 public:
  enum class Then : std::uint8_t {
    kGoOn,
    // It reads its parameters, its checkpoint and its tables again, so these may be changed.
    kReload,
  };

  // Waits for its turn, and says so if that takes long. Throws kStopped.
  Pause(std::string_view replicat, Then then, Log& log);

  // Lets the Replicat apply every transaction up to and including `csn`, and no other; it must not
  // be past it. Returns false if it is not running, or ends on the way. The groups that feed it
  // must be running, or have caught up.
  [[nodiscard]] bool RunTo(Csn csn);

 private:
  std::string replicat_;
  Then then_;
  Log& log_;
  std::optional<ControlCall> call_;
  std::optional<File> turn_;
};

// Has a running Extract or pump read its parameter file again, and waits until it has. Throws a
// mistake in the file, and the group then goes on as it was.
void ReloadParameters(std::string_view extract);

}  // namespace trailgate
