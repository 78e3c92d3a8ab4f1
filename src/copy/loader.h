#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "copy/table_flow.h"

namespace trailgate {

struct LoadOptions {
  // What to do about a target table that has rows which no load of this Replicat put there.
  enum class ExistingRows : std::uint8_t { kRefuse, kReplace, kKeep };
  ExistingRows existing_rows = ExistingRows::kRefuse;
  // The tables that somebody has asked for, which are made whatever their definitions would run on
  // the target. kFirst: those of the Replicat's first load, and any that it has a record of.
  enum class Trusted : std::uint8_t { kAll, kFirst, kNone };
  Trusted trusted = Trusted::kAll;
  // Also load tables that have been loaded before. History tables are never loaded twice.
  bool again = false;
  // Tables or parts that are copied at once; 0 chooses.
  std::size_t jobs = 0;
  std::optional<std::uint64_t> most_bytes_per_second;
  // Called once the Replicat is passing over the tables, and before any row is read.
  std::function<void()> before_snapshot;
};

struct LoadProgress {
  enum class Phase : std::uint8_t { kWaiting, kCopying, kIndexing, kDone };

  TablePair pair;
  Phase phase = Phase::kWaiting;
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
  // A guess, which may be too low or 0.
  std::uint64_t expected_rows = 0;
};

// Called on the caller's thread about five times a second, and at the end, with every table.
using LoadWatcher = std::function<void(std::span<const LoadProgress>)>;

// Every reason that can be foreseen why LoadTables() would fail on the target. Changes nothing,
// and works on a feed whose groups have not been added yet.
[[nodiscard]] std::vector<Error> FindLoadProblems(const Feed& feed,
                                                  std::span<const TableFlow> flows,
                                                  const LoadOptions& options);

// Throws the first, if there is one, after logging the others.
void ThrowProblems(const std::vector<Error>& problems, Log& log);

// Makes the targets that are missing, fills them from a snapshot, and joins them to the Replicat,
// which may be running. The source must be logging the tables for the Extract. After any
// interruption the same call resumes, and copies only the unfinished tables again.
// Returns what it loaded.
std::vector<LoadProgress> LoadTables(const Feed& feed, std::span<const TableFlow> flows,
                                     const LoadOptions& options, const LoadWatcher& watcher,
                                     Log& log);

// Records that these targets equal their sources as of the Extract's start, with no load.
void AdoptTables(const Feed& feed, std::span<const TableFlow> flows, Log& log);

}  // namespace trailgate
