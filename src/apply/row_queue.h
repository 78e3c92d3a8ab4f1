#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>

#include "base/file.h"
#include "base/storage.h"
#include "model/value.h"

namespace trailgate {

// Rows, first in and first out. What does not fit in a little memory waits in a file with no name.
class RowQueue {
 public:
  [[nodiscard]] bool Empty() const { return held_.empty() && read_at_ == written_to_; }

  // None may be absent.
  void Push(std::span<const Value> row);

  // It must not be empty. The row is placed in `storage`.
  [[nodiscard]] std::span<Value> Pop(Storage& storage);

  void Clear() { *this = {}; }

 private:
  std::deque<std::string> held_;
  std::size_t held_bytes_ = 0;
  // Its rows come after those in memory.
  std::optional<File> file_;
  std::uint64_t read_at_ = 0;
  std::uint64_t written_to_ = 0;
};

}  // namespace trailgate
