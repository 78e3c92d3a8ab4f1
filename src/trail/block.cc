#include "trail/block.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <new>

#include "trail/file_cipher.h"
#include "trail/record_format.h"

namespace trailgate::trail {
namespace {

constexpr std::uint32_t kKnownFlags = kEndsAtBoundary | kHasSchemas | kEncrypted;
constexpr std::uint64_t kMaxPayloadBytes = std::uint64_t{1} << 48U;

// A quiet source leaves a small block for each transaction; this spares a read for each.
constexpr std::size_t kReadAheadBytes = std::size_t{16} << 10;

std::uint32_t HeaderChecksum(std::span<const char> block, std::uint64_t seed) {
  return static_cast<std::uint32_t>(
      XXH3_64bits_withSeed(block.data(), kBlockHeaderBytes - sizeof(std::uint32_t), seed));
}

Error WrongChecksum(const TrailFile& file, std::uint64_t offset) {
  return DamagedFile(file.Path(), fmt::format("the block at byte {} fails its checksum", offset));
}

}  // namespace

void SealBlock(std::uint64_t seed, std::uint32_t flags, std::span<char> block) {
  const std::span<char> payload = block.subspan(kBlockHeaderBytes);
  ByteWriter out(block.data());
  out.Fixed(std::uint64_t{payload.size()});
  out.Fixed(XXH3_64bits_withSeed(payload.data(), payload.size(), seed));
  out.Fixed(flags);
  out.Fixed(HeaderChecksum(block, seed));
}

std::uint32_t FlagsOf(std::string_view block) {
  return ByteReader(block.substr(2 * sizeof(std::uint64_t))).Fixed<std::uint32_t>();
}

Block ParseBlock(const TrailFile& file, std::uint64_t offset, std::string_view bytes) {
  ByteReader in(bytes);
  const auto payload_bytes = in.Fixed<std::uint64_t>();
  const Block block{.offset = offset,
                    .size = kBlockHeaderBytes + payload_bytes,
                    .payload_checksum = in.Fixed<std::uint64_t>(),
                    .flags = in.Fixed<std::uint32_t>()};
  if (in.Fixed<std::uint32_t>() != HeaderChecksum(bytes, file.SeedAt(offset)) ||
      payload_bytes > kMaxPayloadBytes) {
    throw WrongChecksum(file, offset);
  }
  if (block.Has(~kKnownFlags)) {
    throw file.Placed(UnknownFeature("block flag", block.flags & ~kKnownFlags), offset);
  }
  if (block.Has(kEncrypted) != file.Header().encryption.has_value()) {
    throw DamagedFile(file.Path(),
                      fmt::format("the block at byte {} is not encrypted like the file", offset));
  }
  return block;
}

std::string_view VerifiedPayload(const TrailFile& file, const Block& block,
                                 std::string_view bytes) {
  const std::string_view payload = bytes.substr(0, block.size).substr(kBlockHeaderBytes);
  if (XXH3_64bits_withSeed(payload.data(), payload.size(), file.SeedAt(block.offset)) !=
      block.payload_checksum) {
    throw WrongChecksum(file, block.offset);
  }
  return payload;
}

PiecewiseVerifier::PiecewiseVerifier(const TrailFile& file, const Block& block)
    : file_(file), block_(block), checksum_(XXH3_createState(), XXH3_freeState) {
  if (!checksum_) {
    throw std::bad_alloc();
  }
  XXH3_64bits_reset_withSeed(checksum_.get(), file.SeedAt(block.offset));
}

bool PiecewiseVerifier::Add(std::string_view piece) {
  const std::string_view payload = piece.substr(seen_ == 0 ? kBlockHeaderBytes : 0);
  XXH3_64bits_update(checksum_.get(), payload.data(), payload.size());
  seen_ += piece.size();
  if (seen_ < block_.size) {
    return false;
  }
  if (seen_ > block_.size || XXH3_64bits_digest(checksum_.get()) != block_.payload_checksum) {
    throw WrongChecksum(file_, block_.offset);
  }
  return true;
}

std::optional<SourcePosition> PositionAtEndOf(const Block& block, std::string_view payload) {
  if (!block.Has(kEndsAtBoundary)) {
    return std::nullopt;
  }
  ByteReader records(block.Has(kEncrypted) ? ClearPart(payload) : payload);
  Frame last = ReadFrame(records);
  while (!records.Rest().empty()) {
    last = ReadFrame(records);
  }
  if (last.type > RecordType::kSchema) {
    throw UnknownFeature("record type", static_cast<std::uint8_t>(last.type));
  }
  if (!IsBoundary(last.type)) {
    ThrowMalformed();
  }
  ByteReader in(last.body);
  return SourcePosition{.csn = in.Varint(), .token = std::string(in.String())};
}

BlockWalker::BlockWalker(const TrailFile& file, std::uint64_t offset)
    : file_(file), file_bytes_(file.Size()), next_(offset) {}

std::optional<Block> BlockWalker::Next() {
  const std::string_view header = Fetch(next_, kBlockHeaderBytes);
  if (header.size() < kBlockHeaderBytes) {
    return std::nullopt;
  }
  const Block block = ParseBlock(file_, next_, header);
  if (block.End() > file_bytes_) {
    return std::nullopt;
  }
  next_ = block.End();
  return block;
}

std::string_view BlockWalker::Read(const Block& block) {
  const std::string_view bytes = Fetch(block.offset, block.size);
  if (bytes.size() < block.size) {
    throw file_.CutShort(block.End());
  }
  static_cast<void>(VerifiedPayload(file_, block, bytes));
  return bytes;
}

void BlockWalker::ReadInPieces(const Block& block,
                               const std::function<void(std::string_view)>& take) {
  if (block.size <= kBlockBytes) {
    take(Read(block));
    return;
  }
  PiecewiseVerifier verifier(file_, block);
  for (std::uint64_t offset = block.offset; offset < block.End(); offset += kBlockBytes) {
    const std::size_t size = std::min<std::uint64_t>(kBlockBytes, block.End() - offset);
    const std::string_view piece = Fetch(offset, size);
    if (piece.size() < size) {
      throw file_.CutShort(block.End());
    }
    verifier.Add(piece);
    take(piece);
  }
}

std::string_view BlockWalker::Fetch(std::uint64_t offset, std::size_t size) {
  if (offset < window_offset_ || offset + size > window_offset_ + window_.size()) {
    window_offset_ = offset;
    window_.assign(std::max(size, kReadAheadBytes), '\0');
    window_.resize(file_.ReadAt(offset, window_));
  }
  return std::string_view(window_).substr(offset - window_offset_, size);
}

ScanResult ScanFile(const TrailFile& file, std::uint64_t boundary) {
  ScanResult result{.boundary = boundary};
  BlockWalker walker(file, boundary);
  bool has_schemas = false;
  try {
    while (const std::optional<Block> block = walker.Next()) {
      walker.ReadInPieces(*block, [](std::string_view /*piece*/) {});
      has_schemas = has_schemas || block->Has(kHasSchemas);
      if (block->Has(kEndsAtBoundary)) {
        result.has_schemas = has_schemas;
        result.boundary = block->End();
        result.last_block = block;
      }
    }
  } catch (const Error& error) {
    if (error.Code() != ErrorCode::kDamaged && error.Code() != ErrorCode::kNotSupported) {
      throw;
    }
    result.fault = error;
  }
  return result;
}

}  // namespace trailgate::trail
