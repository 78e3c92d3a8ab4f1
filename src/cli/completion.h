#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace trailgate {

// The words of commands, names of groups and options that may follow `before`; in upper case.
[[nodiscard]] std::vector<std::string> CompleteCommand(std::string_view before);

}  // namespace trailgate
