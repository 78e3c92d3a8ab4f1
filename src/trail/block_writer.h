#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/storage.h"
#include "trail/block.h"
#include "trail/record_format.h"

namespace trailgate::trail {

// Packs records into the blocks of one file. No block holds both the end of one transaction and an
// unfinished one, so recovery only ever cuts between blocks.
class BlockWriter {
 public:
  // `file` has no blocks yet.
  explicit BlockWriter(TrailFile file);

  [[nodiscard]] const TrailFile& Destination() const { return file_; }

  // Room for one record. Fill it, then call Added().
  [[nodiscard]] char* Reserve(std::size_t size) {
    if (size > buffer_.size() - used_) {
      return MakeRoom(size);
    }
    used_ += size;
    return &buffer_[used_ - size];
  }

  void Added(RecordType type);

  // Writes all up to the last commit or heartbeat, and returns the offset after that.
  std::uint64_t FlushToBoundary();

  // The offset after the last commit or heartbeat, whether or not it is written yet.
  [[nodiscard]] std::uint64_t LastBoundary() const {
    return finished_ > kBlockHeaderBytes ? written_ + finished_ : written_boundary_;
  }

  // With what is not written yet.
  [[nodiscard]] std::uint64_t Size() const { return written_ + used_ - kBlockHeaderBytes; }

 private:
  [[nodiscard]] char* MakeRoom(std::size_t size);
  void WriteBlock(std::span<char> block, std::uint32_t flags);

  TrailFile file_;
  std::uint64_t written_;
  std::uint64_t written_boundary_;
  std::uint64_t written_back_ = 0;

  // Room for a header, finished transactions up to `finished_`, then an open one up to `used_`.
  std::vector<char> buffer_;
  std::size_t finished_ = kBlockHeaderBytes;
  std::size_t used_ = kBlockHeaderBytes;
  std::uint32_t finished_flags_ = 0;
  std::uint32_t open_flags_ = 0;

  // A block for one record that is too large for the buffer.
  Storage oversize_storage_;
  std::span<char> oversize_;
};

}  // namespace trailgate::trail
