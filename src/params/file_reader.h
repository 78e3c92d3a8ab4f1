#pragma once

#include <filesystem>

#include "params/draft.h"

namespace trailgate {

// Reads every statement into `draft`. A mistake goes there too, and costs only its own statement.
void ReadParameterFile(const std::filesystem::path& file, Draft& draft);

// INCLUDE and OBEY.
void ReadInclude(Cursor& statement, Draft& draft);

}  // namespace trailgate
