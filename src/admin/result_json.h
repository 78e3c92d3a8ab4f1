#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "admin/result.h"

// What scripts get in place of text.
namespace trailgate {

[[nodiscard]] nlohmann::json ToJson(const Error& error);
[[nodiscard]] nlohmann::json ToJson(const CommandResult& result);

// On one line. A byte that is not UTF-8 becomes U+FFFD.
[[nodiscard]] std::string JsonLine(const nlohmann::json& json);

}  // namespace trailgate
