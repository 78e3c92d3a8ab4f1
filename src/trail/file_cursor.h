#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/record.h"
#include "trail/block.h"
#include "trail/file_cipher.h"
#include "trail/record_decoder.h"

namespace trailgate::trail {

// Reads the records of one trail file. After a failure, only Seek() may follow.
class FileCursor {
 public:
  FileCursor(TrailFile file, ReadContext& context);

  [[nodiscard]] const TrailFile& Source() const { return file_; }

  [[nodiscard]] FileStart Start() const {
    return {{file_.Header().sequence, file_.FirstBlock()}, file_.Header().source_position};
  }

  // Empty unless the file is encrypted.
  [[nodiscard]] std::optional<std::string> KeyName() const {
    const auto& encryption = file_.Header().encryption;
    return encryption ? std::optional(encryption->key_name) : std::nullopt;
  }

  // After the last record that was read.
  [[nodiscard]] std::uint64_t Offset() const { return offset_; }

  // `offset` is 0, the start of the first block, or the end of a commit or heartbeat.
  void Seek(std::uint64_t offset);

  // Adds the next records to `batch`. `limit` is the end of a block, and lies past Offset().
  void Read(std::uint64_t limit, RecordBatch& batch);

  // After Seek(): that of the last commit, or also heartbeat, before Offset() in this file.
  [[nodiscard]] std::optional<Csn> LastCsn(bool counts_heartbeats);

 private:
  // Calls `visit` with each frame of the block, and the offset of its end. Decrypts in place.
  void ForEachFrame(const Block& block, std::span<char> payload, const auto& visit);
  [[nodiscard]] std::string_view RecordsOf(const Block& block, std::span<char> payload);

  // Learns the block's schemas, and returns whether a transaction ends at `offset`.
  bool Skim(const Block& block, std::string payload, std::uint64_t offset);

  void Pass(const Block& block);

  TrailFile file_;
  ReadContext& context_;
  // Made for the first encrypted block.
  std::optional<FileCipher> cipher_;
  RecordDecoder decoder_;
  std::uint64_t offset_;
  // The block that holds the next record.
  std::uint64_t block_offset_;
  // Some starts of blocks, rising. The decoder knows every schema before each of them.
  std::vector<std::uint64_t> landmarks_;
};

}  // namespace trailgate::trail
