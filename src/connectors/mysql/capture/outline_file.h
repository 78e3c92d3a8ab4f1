#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>

#include "connectors/mysql/ddl/outline.h"

namespace trailgate::mysql {

// The versions of an outline that a reader may have to resume from. Each is stored as what it
// changes in an earlier one, and a position names its version. Version 0 is the empty outline.
class OutlineFile {
 public:
  explicit OutlineFile(std::filesystem::path path) : path_(std::move(path)) {}

  // Comes first. Returns false, and leaves `outline` alone, if the version is not there.
  bool Load(std::uint64_t version, ddl::Outline& outline);

  // Durably stores the version that `parts` make of `base`, and returns it.
  [[nodiscard]] std::uint64_t Append(std::uint64_t base, const std::string& parts);

  [[nodiscard]] bool HasGrown() const;
  // Forgets all other versions.
  void KeepOnly(std::uint64_t version, const ddl::Outline& outline);

 private:
  std::filesystem::path path_;
  std::set<std::uint64_t> versions_;
  // Up to any record that a crash has torn.
  std::uint64_t bytes_ = 0;
  std::uint64_t first_record_bytes_ = 0;
};

}  // namespace trailgate::mysql
