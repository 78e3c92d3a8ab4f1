#pragma once

#include <cstdint>
#include <optional>

#include "base/file.h"

namespace trailgate {

// What Manager does by itself, and must not do while a command is changing what it goes by.
enum class Chore : std::uint8_t {
  // Held from before a command looks at a trail until its reader's position is recorded.
  kPurging,
  // Held while a command finds a group's process and marks it as ended on purpose.
  kRestarting,
};

// Manager puts the chore off while one exists.
class Hold {
 public:
  // Waits if the chore is under way.
  explicit Hold(Chore chore);

 private:
  File file_;
};

// The lock under which Manager does the chore; empty while any command holds it back.
[[nodiscard]] std::optional<File> TryLockFor(Chore chore);

}  // namespace trailgate
