#pragma once

#include <string>
#include <string_view>

// The home's secret keys: named ones from the file ENCKEYS, and the master key.
namespace trailgate {

// 32 bytes, derived from the key of that name; from the master key if `name` is empty. Throws
// kNotFound, with the command that makes or copies the key.
[[nodiscard]] std::string LoadKey(std::string_view name);

}  // namespace trailgate
