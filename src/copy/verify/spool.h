#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "model/value.h"

namespace trailgate::verify {

// Records sorted into lanes, in a fixed amount of memory. What does not fit goes to a file in the
// home that has no name, encrypted with a key that only this object has.
class Spool {
 public:
  struct Entry {
    // What these two mean is up to the spool's user.
    std::uint8_t tag = 0;
    std::uint64_t number = 0;
    std::span<const Value> values;
  };

  static constexpr std::size_t kDefaultMemory = std::size_t{4} << 20U;

  explicit Spool(std::size_t lanes, std::size_t memory = kDefaultMemory);

  // Several threads may add at once, or read at once, but not both.
  void Add(std::size_t lane, const Entry& entry);

  // In no particular order, until `take` returns false. An entry is valid only during its call.
  void Read(std::size_t lane, const std::function<bool(const Entry&)>& take) const;

  [[nodiscard]] std::uint64_t Count(std::size_t lane) const { return lanes_[lane].count; }

 private:
  // Each chunk of the file ends with the place of its lane's previous one, so no index grows.
  struct Chunk {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };
  struct Lane {
    std::string buffer;
    Chunk last;
    std::uint64_t count = 0;
  };

  void Flush();

  std::vector<Lane> lanes_;
  std::size_t memory_;
  std::size_t buffered_ = 0;
  std::mutex mutex_;
  std::optional<File> file_;
  std::uint64_t file_size_ = 0;
  std::string key_;
};

}  // namespace trailgate::verify
