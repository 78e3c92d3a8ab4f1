#include "db/address.h"

#include <algorithm>

namespace trailgate {

std::string Describe(const DatabaseAddress& address) {
  const std::string& url = address.url;
  const std::size_t slashes = url.find("://");
  if (slashes == std::string::npos) {
    return url;
  }
  // A password may hold a stray ? or @, so with both in doubtful order nothing more is shown.
  const std::string shown = url.substr(0, slashes + 3);
  const std::size_t last_at = url.rfind('@');
  const std::size_t start = last_at == std::string::npos ? shown.size() : last_at + 1;
  const std::size_t end = std::min(url.find('?'), url.size());
  return start <= end ? shown + url.substr(start, end - start) : shown + "...";
}

}  // namespace trailgate
