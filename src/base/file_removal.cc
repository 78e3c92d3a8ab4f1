#include "base/file_removal.h"

#include <unistd.h>

#include <cerrno>

#include "base/error.h"

namespace trailgate {

void RemoveFile(const std::filesystem::path& path) {
  if (unlink(path.c_str()) != 0 && errno != ENOENT) {
    throw SystemError("remove", path.native());
  }
}

}  // namespace trailgate
