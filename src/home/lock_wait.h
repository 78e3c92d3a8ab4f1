#pragma once

#include <filesystem>
#include <string_view>

#include "base/file.h"
#include "base/log.h"

namespace trailgate {

// Locks the file, saying so if it has to wait for `holder`. Throws kStopped.
[[nodiscard]] File WaitForLock(const std::filesystem::path& path, std::string_view holder,
                               Log& log);

}  // namespace trailgate
