#pragma once

#include <string>
#include <string_view>

namespace trailgate {

inline constexpr std::string_view kMask = "********";

// For text that is not parsed, such as a URL, a command that is to be logged or a login that was
// commented out. Masks the password in a URL or in a user's name, and all that follows the word
// PASSWORD, SETENV or HMAC_SHA256. Text that holds none of these comes back unchanged.
[[nodiscard]] std::string MaskSecrets(std::string_view text);

// Whether a user's name is written as name/password or name:password, with or without @database.
[[nodiscard]] bool UserHoldsPassword(std::string_view user);

}  // namespace trailgate
