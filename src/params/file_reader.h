#pragma once

#include <filesystem>
#include <string_view>

#include "params/draft.h"

namespace trailgate {

// Reads every statement into `draft`. A mistake goes there too, and costs only its own statement.
void ReadParameterFile(const std::filesystem::path& file, Draft& draft);

// The same for a file that would hold `text`.
void ReadParameterText(const std::filesystem::path& file, std::string_view text, Draft& draft);

// INCLUDE and OBEY.
void ReadInclude(Cursor& statement, Draft& draft);

}  // namespace trailgate
