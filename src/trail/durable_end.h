#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "trail/head_file.h"

namespace trailgate::trail {

struct DurableEnd : Head {
  // Set if wrong or unknown bytes lie right after the end, which may hide more transactions.
  std::optional<Error> fault;
};

// Finds how far a trail may be read: by its head file, or else by scanning its last file.
class EndFinder {
 public:
  explicit EndFinder(std::filesystem::path prefix) : prefix_(std::move(prefix)) {}

  // Empty while the trail does not exist.
  [[nodiscard]] std::optional<DurableEnd> Find();

 private:
  [[nodiscard]] std::optional<DurableEnd> Scan();

  std::filesystem::path prefix_;
  // The last scan, and the size of its file at that time.
  DurableEnd scanned_;
  std::uint64_t scanned_bytes_ = 0;
};

}  // namespace trailgate::trail
