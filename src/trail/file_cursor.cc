#include "trail/file_cursor.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace trailgate::trail {
namespace {

constexpr std::uint64_t kReadBytes = 4 * kBlockBytes;

// A NULL takes one byte in a file and sixteen in a batch.
constexpr std::size_t kMaxBatchBytes = 4 * kReadBytes;

Error NoSuchPosition(const TrailFile& file, std::uint64_t offset) {
  return {ErrorCode::kGap,
          fmt::format("trail file {} has {} bytes, and no transaction that ends at byte {}",
                      file.Path().native(), file.Size(), offset),
          "restore the file that the checkpoint was taken in; or add the group again and reload "
          "the target"};
}

}  // namespace

FileCursor::FileCursor(TrailFile file, SchemaPool& pool)
    : file_(std::move(file)),
      decoder_(pool),
      offset_(file_.FirstBlock()),
      block_offset_(offset_),
      landmarks_{offset_} {}

void FileCursor::ForEachFrame(const Block& block, std::string_view payload,
                              const auto& visit) const {
  ByteReader in(payload);
  std::uint64_t start = block.offset + kBlockHeaderBytes;
  try {
    while (!in.Rest().empty()) {
      const Frame frame = ReadFrame(in);
      const std::uint64_t end = block.End() - in.Rest().size();
      visit(frame, end);
      start = end;
    }
  } catch (const Error& error) {
    throw file_.Placed(error, start);
  }
}

void FileCursor::Seek(std::uint64_t offset) {
  if (offset == 0 || offset == file_.FirstBlock()) {
    offset_ = block_offset_ = file_.FirstBlock();
    return;
  }
  const auto later_landmark = std::ranges::lower_bound(landmarks_, offset);
  if (later_landmark == landmarks_.begin()) {
    throw NoSuchPosition(file_, offset);
  }
  BlockWalker walker(file_, *std::prev(later_landmark));
  const auto skim = [&](const Block& block) {
    return Skim(block, walker.Read(block).substr(kBlockHeaderBytes), offset);
  };
  std::optional<Block> block = walker.Next();
  for (; block && block->End() < offset; block = walker.Next()) {
    if (block->Has(kHasSchemas)) {
      skim(*block);
    }
    Pass(*block);
  }
  if (!block || !skim(*block)) {
    throw NoSuchPosition(file_, offset);
  }
  offset_ = offset;
  block_offset_ = offset == block->End() ? offset : block->offset;
}

bool FileCursor::Skim(const Block& block, std::string_view payload, std::uint64_t offset) {
  bool found = false;
  ForEachFrame(block, payload, [&](const Frame& frame, std::uint64_t end) {
    if (frame.type == RecordType::kSchema && end <= offset) {
      decoder_.Learn(frame.body);
    }
    found = found || (end == offset && IsBoundary(frame.type));
  });
  return found;
}

void FileCursor::Read(std::uint64_t limit, RecordBatch& batch) {
  std::array<char, kBlockHeaderBytes> header = {};
  if (file_.ReadAt(block_offset_, header) < header.size()) {
    throw file_.CutShort(std::max(limit, block_offset_ + header.size()));
  }
  const Block first = ParseBlock(file_, block_offset_, {header.data(), header.size()});
  if (first.End() > std::min(limit, file_.Size())) {
    throw file_.CutShort(first.End());
  }
  const std::span<char> buffer =
      batch.storage.Allocate(std::max(first.size, std::min(limit - first.offset, kReadBytes)));
  std::string_view rest(buffer.data(), file_.ReadAt(first.offset, buffer));

  const std::uint32_t sequence = file_.Header().sequence;
  while (rest.size() >= kBlockHeaderBytes) {
    const Block block = ParseBlock(file_, block_offset_, rest);
    if (block.size > rest.size()) {
      return;
    }
    ForEachFrame(block, VerifiedPayload(file_, block, rest),
                 [&](const Frame& frame, std::uint64_t end) {
                   if (end > offset_) {
                     decoder_.Decode(frame, {sequence, end}, batch);
                   }
                 });
    Pass(block);
    offset_ = block_offset_ = block.End();
    rest.remove_prefix(block.size);
    if (batch.storage.Bytes() + (batch.records.size() * sizeof(Record)) >= kMaxBatchBytes) {
      return;
    }
  }
}

void FileCursor::Pass(const Block& block) {
  if (block.End() >= landmarks_.back() + kBlockBytes) {
    landmarks_.push_back(block.End());
  }
}

}  // namespace trailgate::trail
