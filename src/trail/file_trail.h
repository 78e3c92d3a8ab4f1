#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "trail/file_header.h"
#include "trail/trail.h"
#include "trail/trail_store.h"

// A trail kept in numbered files.
namespace trailgate {

struct FileTrailOptions {
  // Each file's name is this and nine digits.
  std::filesystem::path prefix;
  // Recorded in each file, so that a writer can tell another group's positions from its own.
  std::string writer_id;
  // Where this writer starts in its source's log if the trail holds nothing of its own.
  SourcePosition first_position;
  // A new file starts at the first transaction boundary past this size.
  std::uint64_t file_bytes = 0;
  // And also after the first sync past this age.
  std::optional<Milliseconds> file_age;
  // For TrailWriter::UseKey().
  KeyLookup keys;
  // Whether it goes on from where another writer ended, and not from `first_position`.
  std::function<bool(const SourcePosition& end)> takes_over;
};

// Writes to `store`, or else to local files; throws kInUse if those have a writer already.
[[nodiscard]] std::unique_ptr<TrailWriter> OpenFileTrailWriter(
    FileTrailOptions options, std::unique_ptr<TrailStore> store = nullptr);

// Says which tables' rows a reader is to give as RowRecord::encoded.
using LeaveEncoded = std::function<bool(const TableSchema&)>;

// The trail need not exist yet. A trail of the home is opened with LoadKey as its `keys`.
[[nodiscard]] std::unique_ptr<TrailReader> OpenFileTrailReader(std::filesystem::path prefix,
                                                               KeyLookup keys = {},
                                                               LeaveEncoded leave_encoded = {});

}  // namespace trailgate
