#pragma once

#include <string_view>

#include "base/file.h"

namespace trailgate {

// Held while a group runs, and while a command changes it. It ends with its process.
class GroupLock {
 public:
  // Throws kInUse, naming the process that holds it.
  explicit GroupLock(std::string_view group_name);

 private:
  File file_;
};

}  // namespace trailgate
