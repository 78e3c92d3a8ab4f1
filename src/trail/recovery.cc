#include "trail/recovery.h"

#include <fcntl.h>

#include "trail/head_file.h"

namespace trailgate::trail {
namespace {

std::optional<Head> ReadHeadUnlessDamaged(const std::filesystem::path& prefix) {
  try {
    return ReadHead(prefix);
  } catch (const Error& error) {
    if (error.Code() != ErrorCode::kDamaged) {
      throw;
    }
    return std::nullopt;
  }
}

// After a failed sync, even an earlier process's, the kernel may serve pages that are not on disk
// and that no later sync will write. Writing them again makes the next sync mean what it says.
void WriteAgain(const TrailFile& file, std::uint64_t from) {
  BlockWalker walker(file, from);
  while (const std::optional<Block> block = walker.Next()) {
    walker.ReadInPieces(*block, [&](std::string_view piece) {
      file.WriteAt(from, piece);
      from += piece.size();
    });
  }
}

}  // namespace

SourcePosition PositionAfter(const TrailFile& file, const std::optional<Block>& last_block) {
  const SourcePosition& first = file.Header().source_position;
  if (!last_block) {
    return first;
  }
  BlockWalker walker(file, last_block->offset);
  const std::string_view payload = walker.Read(*last_block).substr(kBlockHeaderBytes);
  try {
    return PositionAtEndOf(*last_block, payload).value_or(first);
  } catch (const Error& error) {
    throw file.Placed(error, last_block->offset);
  }
}

std::optional<StoredEnd> RecoverLastFile(const std::filesystem::path& prefix) {
  const std::optional<Head> head = ReadHeadUnlessDamaged(prefix);
  const std::optional<std::uint32_t> sequence = LastSequence(prefix);
  if (head && (!sequence || *sequence < head->end.sequence)) {
    throw MissingFile(prefix, head->end.sequence);
  }
  if (!sequence) {
    return std::nullopt;
  }
  const TrailFile file(prefix, *sequence, O_RDWR);
  if (head) {
    file.ExpectTrail(head->trail_id);
  }
  const std::uint64_t published =
      head && head->end.sequence == *sequence ? head->end.offset : file.FirstBlock();

  // A power cut can leave any bytes past the published end. Without a head, nothing says that
  // wrong bytes lie there, so only a short last block counts as torn.
  const ScanResult scan = ScanFile(file, file.FirstBlock());
  const bool may_be_torn = head && scan.boundary >= published;
  if (scan.fault && (!may_be_torn || scan.fault->Code() != ErrorCode::kDamaged)) {
    throw Error(*scan.fault);
  }
  if (scan.boundary < published) {
    throw file.CutShort(published);
  }

  file.Truncate(scan.boundary);
  WriteAgain(file, published);
  file.Sync();
  SyncFolder(prefix.parent_path());
  return StoredEnd{.header = file.HeaderBytes(),
                   .file_bytes = scan.boundary,
                   .describes_tables = scan.has_schemas,
                   .source_position = PositionAfter(file, scan.last_block)};
}

}  // namespace trailgate::trail
