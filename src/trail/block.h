#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "trail/trail_file.h"

struct XXH3_state_s;

namespace trailgate::trail {

inline constexpr std::size_t kBlockHeaderBytes = 24;
// With its header. A block is larger only if it holds a single record.
inline constexpr std::size_t kBlockBytes = std::size_t{256} << 10;

// Its last record is a commit or heartbeat. A block without this flag holds neither.
inline constexpr std::uint32_t kEndsAtBoundary = 1;
inline constexpr std::uint32_t kHasSchemas = 2;
// Every block of an encrypted file has it, and no other does.
inline constexpr std::uint32_t kEncrypted = 8;

// A verified block header, and its place in the file.
struct Block {
  std::uint64_t offset = 0;
  // With the header.
  std::uint64_t size = 0;
  std::uint64_t payload_checksum = 0;
  std::uint32_t flags = 0;

  [[nodiscard]] std::uint64_t End() const { return offset + size; }
  [[nodiscard]] bool Has(std::uint32_t flag) const { return (flags & flag) != 0; }
};

// Fills in the header at the start of `block`. `seed` is the file's, plus the block's offset.
void SealBlock(std::uint64_t seed, std::uint32_t flags, std::span<char> block);

// Of a block that this process has just sealed.
[[nodiscard]] std::uint32_t FlagsOf(std::string_view block);

// `bytes` were read at `offset`, and hold at least a header. Throws kDamaged or kNotSupported.
[[nodiscard]] Block ParseBlock(const TrailFile& file, std::uint64_t offset, std::string_view bytes);

// `bytes` start with the whole of `block`. Throws kDamaged.
[[nodiscard]] std::string_view VerifiedPayload(const TrailFile& file, const Block& block,
                                               std::string_view bytes);

// Verifies a block that is too large to be held whole.
class PiecewiseVerifier {
 public:
  PiecewiseVerifier(const TrailFile& file, const Block& block);

  // The first piece starts with the header. Returns true after the last. Throws kDamaged.
  bool Add(std::string_view piece);

 private:
  const TrailFile& file_;
  Block block_;
  std::uint64_t seen_ = 0;
  std::shared_ptr<XXH3_state_s> checksum_;
};

// Where the source's log stands after the block; empty unless it ends at a boundary. Needs no key.
// Throws kDamaged, without a place, if the block's flags belie its records.
[[nodiscard]] std::optional<SourcePosition> PositionAtEndOf(const Block& block,
                                                            std::string_view payload);

// Steps from block to block, reading only the payloads that are asked for.
class BlockWalker {
 public:
  BlockWalker(const TrailFile& file, std::uint64_t offset);

  // Empty once the file holds no further whole block.
  [[nodiscard]] std::optional<Block> Next();

  // The verified bytes, with the header. They last until the next call.
  [[nodiscard]] std::string_view Read(const Block& block);

  // The same in pieces of at most kBlockBytes, of which only the last comes verified.
  void ReadInPieces(const Block& block, const std::function<void(std::string_view)>& take);

 private:
  // Shorter than `size` only at the end of the file.
  [[nodiscard]] std::string_view Fetch(std::uint64_t offset, std::size_t size);

  const TrailFile& file_;
  std::uint64_t file_bytes_;
  std::uint64_t next_;
  std::uint64_t window_offset_ = 0;
  std::string window_;
};

// How far a file holds whole, intact transactions.
struct ScanResult {
  std::uint64_t boundary = 0;
  // The block that ends there, if the scan passed it.
  std::optional<Block> last_block;
  // Whether a block before `boundary` holds schemas.
  bool has_schemas = false;
  // Set if the scan met wrong or unknown bytes, and not just the end of the file.
  std::optional<Error> fault;
};

// Verifies every block from `boundary` on.
[[nodiscard]] ScanResult ScanFile(const TrailFile& file, std::uint64_t boundary);

}  // namespace trailgate::trail
