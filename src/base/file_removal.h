#pragma once

#include <filesystem>

namespace trailgate {

// Does nothing if it does not exist.
void RemoveFile(const std::filesystem::path& path);

}  // namespace trailgate
