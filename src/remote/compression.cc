#include "remote/compression.h"

#include <fmt/core.h>
#include <zstd.h>

#include <new>

namespace trailgate::remote {
namespace {

constexpr int kCompressionLevel = 1;

}  // namespace

PieceCompressor::PieceCompressor()
    : context_(ZSTD_createCCtx(), ZSTD_freeCCtx), buffer_(kMostFrameBytes, '\0') {
  if (!context_) {
    throw std::bad_alloc();
  }
}

Frame PieceCompressor::Compress(std::string_view piece) {
  const std::size_t size = ZSTD_compressCCtx(context_.get(), buffer_.data(), piece.size(),
                                             piece.data(), piece.size(), kCompressionLevel);
  if (ZSTD_isError(size) != 0) {
    return {FrameType::kPiece, piece};
  }
  return {FrameType::kCompressedPiece, {buffer_.data(), size}};
}

std::string_view PieceDecompressor::Decompress(std::string_view compressed) {
  if (!context_) {
    plain_.resize(kMostFrameBytes);
    context_.reset(ZSTD_createDCtx(), ZSTD_freeDCtx);
  }
  if (!context_) {
    throw std::bad_alloc();
  }
  const std::size_t size = ZSTD_decompressDCtx(context_.get(), plain_.data(), plain_.size(),
                                               compressed.data(), compressed.size());
  if (ZSTD_isError(size) != 0) {
    throw Violation(fmt::format("a piece cannot be decompressed into {} bytes ({})",
                                kMostFrameBytes, ZSTD_getErrorName(size)));
  }
  return {plain_.data(), size};
}

}  // namespace trailgate::remote
