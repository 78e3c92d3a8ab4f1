#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "model/record.h"
#include "trail/file_header.h"

// Looking at a local trail, and tidying it. All but RollOverTrail() may run beside its writer.
namespace trailgate {

struct TrailFileInfo {
  std::uint32_t sequence = 0;
  std::filesystem::path path;
  std::uint64_t bytes = 0;
  Timestamp modified;
  // Empty if it cannot be read. Every CSN in the file lies after its `source_position`.
  std::optional<TrailFileHeader> header;
};

struct TrailExtent {
  std::string trail_id;
  // The group that wrote the last file.
  std::string writer_id;
  // How far the trail is durable, and where the source's log stood there.
  TrailPosition end;
  SourcePosition source_position;
};

// The prefix of each trail that has a numbered file in `folder`, sorted.
[[nodiscard]] std::vector<std::filesystem::path> ListTrails(const std::filesystem::path& folder);

// Oldest first.
[[nodiscard]] std::vector<TrailFileInfo> ListTrailFiles(const std::filesystem::path& prefix);

// Empty if the trail has no files. Steps through the last file's block headers, and needs no key.
[[nodiscard]] std::optional<TrailExtent> FindTrailExtent(const std::filesystem::path& prefix);

// Removes the files numbered below `sequence`, oldest first, and returns their paths. The file that
// holds the durable end always stays.
std::vector<std::filesystem::path> RemoveTrailFilesBefore(const std::filesystem::path& prefix,
                                                          std::uint32_t sequence);

// ETROLLOVER: starts the next file, and returns its number; empty if the trail has no files.
// Throws kInUse while the trail has a writer.
std::optional<std::uint32_t> RollOverTrail(const std::filesystem::path& prefix);

// The boundary before the first transaction at or after that CSN or commit time, or else the
// durable end. Throws kGap if such a transaction may have been in a file that is gone.
[[nodiscard]] TrailPosition FindPositionOfCsn(const std::filesystem::path& prefix, Csn csn,
                                              const KeyLookup& keys);
[[nodiscard]] TrailPosition FindPositionOfTime(const std::filesystem::path& prefix, Timestamp time,
                                               const KeyLookup& keys);

// EXTSEQNO and EXTRBA: throws kInvalidInput unless a reader can start there.
void RequireBoundary(const std::filesystem::path& prefix, const TrailPosition& position,
                     const KeyLookup& keys);

// Reads one numbered file by itself, under any name, up to its last whole transaction.
class TrailFileReader {
 public:
  virtual ~TrailFileReader() = default;

  [[nodiscard]] virtual const TrailFileHeader& Header() const = 0;

  // Where the first transaction starts. Each other starts at the `trail_end` of the commit or
  // heartbeat before it.
  [[nodiscard]] virtual TrailPosition Start() const = 0;

  // `offset` is 0 or a boundary; any other is thrown as kGap.
  virtual void Seek(std::uint64_t offset) = 0;

  // Replaces the contents of `batch`; returns false at the end. Damage is thrown after all the
  // whole transactions that precede it.
  virtual bool Read(RecordBatch& batch) = 0;
};

// Header() needs no key.
[[nodiscard]] std::unique_ptr<TrailFileReader> OpenTrailFile(const std::filesystem::path& path,
                                                             KeyLookup keys);

}  // namespace trailgate
