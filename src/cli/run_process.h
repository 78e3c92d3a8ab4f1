#pragma once

#include <filesystem>
#include <vector>

#include "cli/arguments.h"

namespace trailgate {

// Runs a group or Manager in the foreground. A link's paramfile, in `files`, says which group.
void RunProcess(const Arguments& arguments, const std::vector<std::filesystem::path>& files);

}  // namespace trailgate
