#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/storage.h"
#include "trail/block.h"
#include "trail/file_cipher.h"
#include "trail/record_format.h"
#include "trail/trail_store.h"

namespace trailgate::trail {

// Packs records into the blocks of one file. No block holds both the end of one transaction and an
// unfinished one, so recovery only ever cuts between blocks.
class BlockWriter {
 public:
  // Continues the store's last file, which starts with `header` and ends at a boundary. `secret`
  // is the key that the header names, if it names one.
  BlockWriter(TrailStore& store, std::string_view header, std::uint64_t file_bytes,
              std::string_view secret);

  // Room for one record. Fill it, then call Added().
  [[nodiscard]] char* Reserve(std::size_t size) {
    if (size > buffer_.size() - used_) {
      return MakeRoom(size);
    }
    used_ += size;
    return &buffer_[used_ - size];
  }

  void Added(RecordType type, std::size_t size);

  // Writes all up to the last commit or heartbeat, and returns the offset after that.
  std::uint64_t FlushToBoundary();

  // The offset after the last commit or heartbeat, whether or not it is written yet.
  [[nodiscard]] std::uint64_t LastBoundary() const {
    return finished_ > lead_ ? written_ + finished_ : written_boundary_;
  }

  // With what is not written yet.
  [[nodiscard]] std::uint64_t Size() const { return written_ + used_ - lead_; }
  [[nodiscard]] bool HasRecords() const { return Size() > first_block_; }

 private:
  [[nodiscard]] char* MakeRoom(std::size_t size);
  void WriteBlock(std::span<char> block, std::uint32_t flags);

  TrailStore* store_;
  std::optional<FileCipher> cipher_;
  std::uint64_t seed_ = 0;
  std::uint64_t first_block_;
  std::uint64_t written_;
  std::uint64_t written_boundary_;

  // Room for a header and for encryption up to `lead_`, finished transactions up to `finished_`,
  // then an open one up to `used_`.
  std::vector<char> buffer_;
  std::size_t lead_ = kBlockHeaderBytes;
  std::size_t finished_ = 0;
  std::size_t used_ = 0;
  std::size_t boundary_record_bytes_ = 0;
  std::uint32_t finished_flags_ = 0;
  std::uint32_t open_flags_ = 0;

  // A block for one record that is too large for the buffer.
  Storage oversize_storage_;
  std::span<char> oversize_;
};

}  // namespace trailgate::trail
