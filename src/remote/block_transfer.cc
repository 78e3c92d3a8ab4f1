#include "remote/block_transfer.h"

#include <fmt/core.h>
#include <zstd.h>

#include <new>

#include "trail/encoding.h"

namespace trailgate::remote {
namespace {

constexpr int kCompressionLevel = 1;
// Manager holds only one block above this size at a time, however many senders it has.
constexpr std::uint64_t kVeryLargeBlockBytes = std::uint64_t{4} << 20U;

std::unique_lock<std::mutex> AwaitTurnForVeryLargeBlock(Milliseconds patience) {
  static std::mutex turn;
  std::unique_lock lock(turn, std::defer_lock);
  const Deadline limit(patience);
  while (!lock.try_lock()) {
    if (limit.Passed()) {
      throw Error(ErrorCode::kUnavailable, "another sender is delivering a very large row",
                  "raise TIMEOUT on the RMTHOST line");
    }
    Sleep(Milliseconds(5));
  }
  return lock;
}

}  // namespace

std::string EncodeBlockSize(std::uint64_t size) {
  return trail::Encode([&](auto& out) { out.Varint(size); });
}

PieceCompressor::PieceCompressor()
    : context_(ZSTD_createCCtx(), ZSTD_freeCCtx), buffer_(kPieceBytes, '\0') {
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

void BlockAssembler::Start(std::string_view body, Milliseconds patience) {
  size_ = trail::ByteReader(body).Varint();
  if (size_ == 0 || size_ > kMostBlockBytes) {
    throw Error(
        ErrorCode::kInvalidInput,
        fmt::format("a block has {} bytes; from 1 to {} can be sent", size_, kMostBlockBytes),
        "leave the table's largest column out with COLSEXCEPT");
  }
  if (size_ > kVeryLargeBlockBytes) {
    turn_ = AwaitTurnForVeryLargeBlock(patience);
  }
}

std::optional<std::string_view> BlockAssembler::Add(const Frame& piece) {
  const std::string_view bytes =
      piece.type == FrameType::kCompressedPiece ? Decompress(piece.body) : piece.body;
  if (bytes.empty() || bytes.size() > size_ - gathered_.size()) {
    throw Violation("a piece does not fit its block");
  }
  if (bytes.size() == size_) {
    return bytes;
  }
  // Pages that are only reserved cost nothing, so a size alone takes no memory.
  gathered_.reserve(size_);
  gathered_.append(bytes);
  return gathered_.size() == size_ ? std::optional<std::string_view>(gathered_) : std::nullopt;
}

void BlockAssembler::Finish() {
  size_ = 0;
  std::string().swap(gathered_);
  turn_ = {};
}

std::string_view BlockAssembler::Decompress(std::string_view compressed) {
  if (!context_) {
    plain_.resize(kPieceBytes);
    context_.reset(ZSTD_createDCtx(), ZSTD_freeDCtx);
  }
  if (!context_) {
    throw std::bad_alloc();
  }
  const std::size_t size = ZSTD_decompressDCtx(context_.get(), plain_.data(), plain_.size(),
                                               compressed.data(), compressed.size());
  if (ZSTD_isError(size) != 0) {
    throw Violation(fmt::format("a piece cannot be decompressed into {} bytes ({})", kPieceBytes,
                                ZSTD_getErrorName(size)));
  }
  return {plain_.data(), size};
}

}  // namespace trailgate::remote
