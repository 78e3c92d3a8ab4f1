#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "remote/frames.h"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

// A block travels as its size and then in pieces, each compressed by itself, so no frame is large
// however large a row is.
namespace trailgate::remote {

inline constexpr std::size_t kPieceBytes = std::size_t{256} << 10U;
inline constexpr std::uint64_t kMostBlockBytes = std::uint64_t{4} << 30U;

[[nodiscard]] std::string EncodeBlockSize(std::uint64_t size);

class PieceCompressor {
 public:
  PieceCompressor();

  // Leaves alone a piece that would not shrink. The result lasts until the next call.
  [[nodiscard]] Frame Compress(std::string_view piece);

 private:
  std::shared_ptr<ZSTD_CCtx_s> context_;
  std::string buffer_;
};

class BlockAssembler {
 public:
  // Takes the body of a kBlock frame. Waits while another connection gathers a very large block.
  void Start(std::string_view body, Milliseconds patience);

  // Returns the block after its last piece. It lasts until Finish(), and no longer than `piece`.
  [[nodiscard]] std::optional<std::string_view> Add(const Frame& piece);

  void Finish();

  [[nodiscard]] bool InBlock() const { return size_ != 0; }

 private:
  [[nodiscard]] std::string_view Decompress(std::string_view compressed);

  std::uint64_t size_ = 0;
  std::unique_lock<std::mutex> turn_;
  std::string gathered_;
  std::shared_ptr<ZSTD_DCtx_s> context_;
  std::string plain_;
};

}  // namespace trailgate::remote
