#include "connectors/sqlite/profile.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include "connectors/sqlite/sqlite_target.h"

namespace trailgate::sqlite {

DatabaseProfile ReadProfile(const DatabaseAddress& address) {
  const std::string path = sqlite::OpenSession(address)->Facts().name;
  struct stat file = {};
  if (stat(path.c_str(), &file) != 0) {
    throw SystemError("examine", path);
  }
  return {.identity = fmt::format("file {} {}", file.st_dev, file.st_ino)};
}

std::optional<std::filesystem::path> FileOf(const DatabaseAddress& address) {
  return address.url.substr(address.url.find(':') + 1);
}

}  // namespace trailgate::sqlite
