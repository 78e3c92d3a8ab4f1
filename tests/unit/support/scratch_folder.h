#pragma once

#include <filesystem>

#include "base/random_id.h"

namespace trailgate {

// Makes a new, empty folder the current one for the length of a test.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::filesystem::create_directory(path_);
    std::filesystem::current_path(path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::current_path(previous_, ignored);
    std::filesystem::remove_all(path_, ignored);
  }

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / ("trailgate-" + RandomId());
};

}  // namespace trailgate
