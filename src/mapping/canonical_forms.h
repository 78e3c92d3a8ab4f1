#pragma once

#include <string>
#include <string_view>

// One spelling for each value. Both return false, having appended nothing, for other text.
namespace trailgate {

[[nodiscard]] bool AppendCanonicalNumber(std::string_view text, std::string& out);

// Spacing, escapes, the order of members and the spelling of numbers do not count. Of two members
// with one name the last holds.
[[nodiscard]] bool AppendCanonicalJson(std::string_view text, std::string& out);

}  // namespace trailgate
