#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/file.h"

namespace trailgate {

// The process behind a control socket. It is known by a descriptor and never by a stored id, which
// another process could have by now.
class LiveProcess {
 public:
  // Empty if it is not running. Needs no answer from it, but throws if it cannot be reached.
  [[nodiscard]] static std::optional<LiveProcess> Find(std::string_view name);

  void Kill() const;

  // Returns whether it has ended, and let go of its lock. Throws kStopped.
  [[nodiscard]] bool AwaitEnd(Milliseconds patience) const;

 private:
  LiveProcess(std::string_view name, Descriptor handle);

  std::string name_;
  // Not open if the process is in a container that this one cannot see into.
  Descriptor handle_;
};

}  // namespace trailgate
