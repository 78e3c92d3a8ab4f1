#pragma once

#include <string>
#include <string_view>

namespace trailgate {

// Writes what could steer a terminal, and what is not UTF-8, as \xHH. Characters in `kept` stay.
[[nodiscard]] std::string Printable(std::string_view text, std::string_view kept = "");

}  // namespace trailgate
