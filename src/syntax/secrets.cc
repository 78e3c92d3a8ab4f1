#include "syntax/secrets.h"

#include "base/text.h"

namespace trailgate {
namespace {

// Where the first name that follows USERID, or a credential store's USER, and holds a password
// begins.
std::size_t FindUserWithPassword(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n,&";
  bool is_about_store = false;
  bool name_is_due = false;
  std::size_t start = text.find_first_not_of(kBlanks);
  while (start != std::string_view::npos) {
    const std::size_t end = text.find_first_of(kBlanks, start);
    const std::string word = LowerCase(text.substr(start, end - start));
    if (name_is_due && UserHoldsPassword(word)) {
      break;
    }
    is_about_store = is_about_store || word.ends_with("credentialstore");
    name_is_due = word.ends_with("userid") || (is_about_store && word == "user");
    start = text.find_first_not_of(kBlanks, end);
  }
  return start;
}

}  // namespace

bool UserHoldsPassword(std::string_view user) {
  return user.substr(0, user.rfind('@')).find_first_of("/:") != std::string_view::npos;
}

std::string MaskSecrets(std::string_view text) {
  std::string masked(text);
  if (const std::size_t user = FindUserWithPassword(text); user != std::string_view::npos) {
    masked.resize(user);
    masked += kMask;
  }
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
