#pragma once

#include <string>
#include <string_view>

namespace trailgate {

inline constexpr std::string_view kMask = "********";

// For text that is not parsed, such as a URL or a login that was commented out: masks the
// password in a URL, and all that follows the word PASSWORD, SETENV or HMAC_SHA256.
[[nodiscard]] std::string MaskSecrets(std::string_view text);

}  // namespace trailgate
