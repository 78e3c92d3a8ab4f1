#include "expr/machine.h"

#include <pwd.h>
#include <unistd.h>

#include <array>
#include <utility>

namespace trailgate {

CaptureOrigin LocalOrigin(std::string group) {
  CaptureOrigin origin{.os_user = std::to_string(geteuid()), .group = std::move(group)};
  std::array<char, 16384> buffer{};
  if (gethostname(buffer.data(), buffer.size() - 1) == 0) {
    origin.host = buffer.data();
  }
  if (const std::size_t dot = origin.host.find('.'); dot != std::string::npos) {
    origin.domain = origin.host.substr(dot + 1);
  }
  passwd entry{};
  passwd* found = nullptr;
  if (getpwuid_r(geteuid(), &entry, buffer.data(), buffer.size(), &found) == 0 &&
      found != nullptr) {
    origin.os_user = found->pw_name;
  }
  return origin;
}

}  // namespace trailgate
