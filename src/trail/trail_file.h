#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/file.h"
#include "model/position.h"

namespace trailgate::trail {

struct FileHeader {
  std::string trail_id;
  std::uint32_t sequence = 0;
  std::string writer_id;
  // Without it, a file cut short between two blocks would look complete.
  std::uint64_t previous_file_bytes = 0;
  // Where the source's log stood before the first record.
  SourcePosition source_position;
};

[[nodiscard]] std::filesystem::path TrailFilePath(const std::filesystem::path& prefix,
                                                  std::uint32_t sequence);

// Empty if the trail has no files.
[[nodiscard]] std::optional<std::uint32_t> LastSequence(const std::filesystem::path& prefix);

[[nodiscard]] Error MissingFile(const std::filesystem::path& prefix, std::uint32_t sequence);
[[nodiscard]] Error DamagedFile(const std::filesystem::path& path, std::string_view how);

// After a crash the file has its whole header, or does not exist.
void CreateTrailFile(const std::filesystem::path& prefix, const FileHeader& header);

// One numbered file of a trail, with its header verified.
class TrailFile : public File {
 public:
  TrailFile(const std::filesystem::path& prefix, std::uint32_t sequence, int flags);

  [[nodiscard]] const FileHeader& Header() const { return header_; }
  [[nodiscard]] std::uint64_t FirstBlock() const { return first_block_; }

  // Ties a block's checksums to its place, so that bytes from any other place fail them.
  [[nodiscard]] std::uint64_t SeedAt(std::uint64_t offset) const { return seed_ + offset; }

  void ExpectTrail(std::string_view trail_id) const;

  // `error` with this file and `offset` put before its cause.
  [[nodiscard]] Error Placed(const Error& error, std::uint64_t offset) const;

  // The file does not hold whole blocks up to `expected_bytes`.
  [[nodiscard]] Error CutShort(std::uint64_t expected_bytes) const;

 private:
  FileHeader header_;
  std::uint64_t first_block_ = 0;
  std::uint64_t seed_ = 0;
};

}  // namespace trailgate::trail
