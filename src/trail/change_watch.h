#pragma once

#include <filesystem>

#include "base/clock.h"
#include "base/file.h"

namespace trailgate::trail {

// Wakes a reader when a file changes, or when a step is taken towards creating it.
class ChangeWatch {
 public:
  explicit ChangeWatch(std::filesystem::path path);

  // Forgets the changes so far. Call it, then look at the file, then Wait().
  void Arm();

  // Throws kStopped.
  void Wait(Milliseconds timeout) const;

 private:
  [[nodiscard]] std::filesystem::path NearestExisting() const;

  std::filesystem::path path_;
  Descriptor events_;
  int watch_ = -1;
};

}  // namespace trailgate::trail
