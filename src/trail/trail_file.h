#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "trail/file_header.h"

namespace trailgate::trail {

struct FileName {
  std::string_view stem;
  std::uint32_t sequence = 0;
};

// Empty unless `name` is that of a numbered file.
[[nodiscard]] std::optional<FileName> SplitFileName(std::string_view name);

[[nodiscard]] std::filesystem::path TrailFilePath(const std::filesystem::path& prefix,
                                                  std::uint32_t sequence);

// The numbers of the trail's files, rising.
[[nodiscard]] std::vector<std::uint32_t> ListSequences(const std::filesystem::path& prefix);

// Empty if the trail has no files.
[[nodiscard]] std::optional<std::uint32_t> LastSequence(const std::filesystem::path& prefix);

[[nodiscard]] Error MissingFile(const std::filesystem::path& prefix, std::uint32_t sequence);
[[nodiscard]] Error DamagedFile(const std::filesystem::path& path, std::string_view how);

// With a block's offset added, it ties the block's checksums to its place, so that bytes from any
// other place fail them.
[[nodiscard]] std::uint64_t FileSeed(const TrailFileHeader& header);

// One numbered file of a trail, with its header verified.
class TrailFile : public File {
 public:
  TrailFile(const std::filesystem::path& prefix, std::uint32_t sequence, int flags);
  explicit TrailFile(File file);

  [[nodiscard]] const TrailFileHeader& Header() const { return header_; }
  [[nodiscard]] const std::string& HeaderBytes() const { return header_bytes_; }
  [[nodiscard]] std::uint64_t FirstBlock() const { return header_bytes_.size(); }
  [[nodiscard]] std::uint64_t SeedAt(std::uint64_t offset) const { return seed_ + offset; }

  void ExpectTrail(std::string_view trail_id) const;

  // `error` with this file and `offset` put before its cause.
  [[nodiscard]] Error Placed(const Error& error, std::uint64_t offset) const;

  // The file does not hold whole blocks up to `expected_bytes`.
  [[nodiscard]] Error CutShort(std::uint64_t expected_bytes) const;

 private:
  std::string header_bytes_;
  TrailFileHeader header_;
  std::uint64_t seed_ = 0;
};

}  // namespace trailgate::trail
