#include "syntax/secrets.h"

#include "base/text.h"

namespace trailgate {

std::string MaskSecrets(std::string_view text) {
  std::string masked(text);
  if (const std::size_t slashes = masked.find("://"); slashes != std::string::npos) {
    const std::size_t colon = masked.find(':', slashes + 1);
    const std::size_t last_at = masked.rfind('@');
    if (last_at != std::string::npos && colon < last_at) {
      // An @ in a password= option must not take the word that marks it into the first mask.
      const bool in_option = LowerCase(masked).find("password=", colon) < last_at;
      masked.replace(colon + 1, in_option ? std::string::npos : last_at - colon - 1, kMask);
    }
  }
  for (const std::string_view marker : {"password", "setenv", "hmac_sha256"}) {
    const std::size_t found = LowerCase(masked).find(marker);
    if (found != std::string::npos && found + marker.size() + 1 < masked.size()) {
      const std::size_t end = found + marker.size();
      const bool separated = masked[end] == ' ' || masked[end] == '=';
      masked.replace(separated ? end + 1 : end, std::string::npos, kMask);
    }
  }
  return masked;
}

}  // namespace trailgate
