#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "trail/trail.h"

// A trail kept in local files, whose names are `prefix` and nine digits.
namespace trailgate {

struct FileTrailOptions {
  std::filesystem::path prefix;
  // Recorded in each file, so that a writer can tell another group's positions from its own.
  std::string writer_id;
  // Where this writer starts in its source's log if the trail holds nothing of its own.
  SourcePosition first_position;
  // A new file starts at the first transaction boundary past this size.
  std::uint64_t file_bytes = 0;
};

// Throws kInUse if the trail has a writer already.
[[nodiscard]] std::unique_ptr<TrailWriter> OpenFileTrailWriter(FileTrailOptions options);

// The trail need not exist yet.
[[nodiscard]] std::unique_ptr<TrailReader> OpenFileTrailReader(std::filesystem::path prefix);

}  // namespace trailgate
