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

std::string SecretFor(const TrailFile& file, const TrailFileHeader::Encryption& encryption,
                      const KeyLookup& keys) {
  const std::string situation = fmt::format("trail file {} is encrypted with {}",
                                            file.Path().native(), DescribeKey(encryption.key_name));
  if (!keys) {
    throw Error(ErrorCode::kNotFound, situation, "read it in a home that has that key");
  }
  std::string secret;
  try {
    secret = keys(encryption.key_name);
  } catch (const Error& error) {
    throw Error(error.Code(), fmt::format("{}, and {}", situation, error.Cause()), error.Remedy(),
                error.Where());
  }
  if (!Fits(encryption, secret)) {
    throw Error(ErrorCode::kPermissionDenied, situation + ", and this home's is a different one",
                "copy that key from the home that wrote the file");
  }
  return secret;
}

}  // namespace

FileCursor::FileCursor(TrailFile file, ReadContext& context)
    : file_(std::move(file)),
      context_(context),
      decoder_(context),
      offset_(file_.FirstBlock()),
      block_offset_(offset_),
      landmarks_{offset_} {}

std::string_view FileCursor::RecordsOf(const Block& block, std::span<char> payload) {
  const std::optional<TrailFileHeader::Encryption>& encryption = file_.Header().encryption;
  if (!encryption) {
    return {payload.data(), payload.size()};
  }
  if (!cipher_) {
    cipher_.emplace(file_.HeaderBytes(), SecretFor(file_, *encryption, context_.keys));
  }
  const std::optional<std::string_view> records =
      cipher_->Decrypt(block.offset, block.flags, payload);
  if (!records) {
    throw DamagedFile(
        file_.Path(),
        fmt::format("its header or the block at byte {} was altered after it was encrypted",
                    block.offset));
  }
  return *records;
}

void FileCursor::ForEachFrame(const Block& block, std::span<char> payload, const auto& visit) {
  ByteReader in(RecordsOf(block, payload));
  std::uint64_t start = block.End() - in.Rest().size();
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
    return Skim(block, std::string(walker.Read(block).substr(kBlockHeaderBytes)), offset);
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

bool FileCursor::Skim(const Block& block, std::string payload, std::uint64_t offset) {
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
    const std::string_view payload = VerifiedPayload(file_, block, rest);
    ForEachFrame(block, buffer.subspan(payload.data() - buffer.data(), payload.size()),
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

std::optional<Csn> FileCursor::LastCsn(bool counts_heartbeats) {
  std::optional<Csn> last;
  const auto note = [&](const Frame& frame, std::uint64_t end) {
    const bool counts =
        counts_heartbeats ? IsBoundary(frame.type) : frame.type == RecordType::kCommit;
    if (counts && end <= offset_) {
      last = ByteReader(frame.body).Varint();
    }
  };
  std::uint64_t limit = offset_;
  for (auto landmark = landmarks_.rbegin(); landmark != landmarks_.rend() && !last; ++landmark) {
    BlockWalker walker(file_, *landmark);
    for (std::uint64_t next = *landmark; next < limit;) {
      const std::optional<Block> block = walker.Next();
      if (!block) {
        throw file_.CutShort(limit);
      }
      if (block->Has(kEndsAtBoundary)) {
        std::string payload(walker.Read(*block).substr(kBlockHeaderBytes));
        ForEachFrame(*block, payload, note);
      }
      next = block->End();
    }
    limit = std::min(limit, *landmark);
  }
  return last;
}

void FileCursor::Pass(const Block& block) {
  if (block.End() >= landmarks_.back() + kBlockBytes) {
    landmarks_.push_back(block.End());
  }
}

}  // namespace trailgate::trail
