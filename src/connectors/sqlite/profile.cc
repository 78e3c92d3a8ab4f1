#include "connectors/sqlite/profile.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include "connectors/sqlite/database.h"

namespace trailgate::sqlite {

DatabaseProfile ReadProfile(const DatabaseAddress& address) {
  const std::string path = OpenDatabase(address).Path();
  struct stat file = {};
  if (stat(path.c_str(), &file) != 0) {
    throw SystemError("examine", path);
  }
  return {.identity = fmt::format("file {} {}", file.st_dev, file.st_ino)};
}

std::optional<std::filesystem::path> FileOf(const DatabaseAddress& address) {
  return PathOf(address);
}

}  // namespace trailgate::sqlite
