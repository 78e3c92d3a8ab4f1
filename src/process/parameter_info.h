#pragma once

#include <string>
#include <string_view>

#include "home/group.h"
#include "params/settings.h"

// The reply to SEND ... GETPARAMINFO: what a process is running with, as `name : value` lines.
namespace trailgate {

// `listing` has its secrets masked already.
[[nodiscard]] std::string ParameterSection(std::string_view heading, std::string_view listing);

[[nodiscard]] std::string ParameterInfo(const Group& group, const GroupSettings& settings);

}  // namespace trailgate
