#pragma once

#include <filesystem>

#include "base/log.h"

namespace trailgate {

// DEFGEN: describes the tables that the parameter file selects, in the file that it names.
void RunDefgen(const std::filesystem::path& parameter_file, Log& log);

}  // namespace trailgate
