#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "remote/frames.h"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

// Each piece of a block is compressed by itself. A result lasts until the next call.
namespace trailgate::remote {

class PieceCompressor {
 public:
  PieceCompressor();

  // Leaves alone a piece that would not shrink.
  [[nodiscard]] Frame Compress(std::string_view piece);

 private:
  std::shared_ptr<ZSTD_CCtx_s> context_;
  std::string buffer_;
};

// It takes no memory until it is used.
class PieceDecompressor {
 public:
  [[nodiscard]] std::string_view Decompress(std::string_view compressed);

 private:
  std::shared_ptr<ZSTD_DCtx_s> context_;
  std::string plain_;
};

}  // namespace trailgate::remote
