#include "trail/block_writer.h"

#include <fcntl.h>

#include <cstring>
#include <utility>

namespace trailgate::trail {
namespace {

constexpr std::uint64_t kWriteBackBytes = std::uint64_t{8} << 20U;

}  // namespace

BlockWriter::BlockWriter(TrailFile file)
    : file_(std::move(file)),
      written_(file_.FirstBlock()),
      written_boundary_(written_),
      buffer_(kBlockBytes) {}

void BlockWriter::Added(RecordType type) {
  if (type == RecordType::kSchema) {
    open_flags_ |= kHasSchemas;
  } else if (IsBoundary(type)) {
    open_flags_ |= kEndsAtBoundary;
  }
  if (!oversize_.empty()) {
    WriteBlock(std::exchange(oversize_, {}), std::exchange(open_flags_, 0));
    oversize_storage_ = {};
  } else if (IsBoundary(type)) {
    finished_ = used_;
    finished_flags_ |= std::exchange(open_flags_, 0);
  }
}

std::uint64_t BlockWriter::FlushToBoundary() {
  if (finished_ > kBlockHeaderBytes) {
    WriteBlock(std::span(buffer_).first(finished_), std::exchange(finished_flags_, 0));
    const std::size_t open_bytes = used_ - finished_;
    std::memmove(&buffer_[kBlockHeaderBytes], buffer_.data() + finished_, open_bytes);
    finished_ = kBlockHeaderBytes;
    used_ = kBlockHeaderBytes + open_bytes;
  }
  return written_boundary_;
}

char* BlockWriter::MakeRoom(std::size_t size) {
  FlushToBoundary();
  if (size > buffer_.size() - used_ && used_ > kBlockHeaderBytes) {
    WriteBlock(std::span(buffer_).first(used_), std::exchange(open_flags_, 0));
    used_ = kBlockHeaderBytes;
  }
  if (size > buffer_.size() - used_) {
    oversize_ = oversize_storage_.Allocate(kBlockHeaderBytes + size);
    return &oversize_[kBlockHeaderBytes];
  }
  return &buffer_[std::exchange(used_, used_ + size)];
}

void BlockWriter::WriteBlock(std::span<char> block, std::uint32_t flags) {
  SealBlock(file_, written_, flags, block);
  file_.WriteAt(written_, {block.data(), block.size()});
  written_ += block.size();
  if ((flags & kEndsAtBoundary) != 0) {
    written_boundary_ = written_;
  }
  // Only a head start for the sync that follows, which reports any failure.
  if (written_ - written_back_ >= kWriteBackBytes) {
    sync_file_range(file_.Fd(), static_cast<off_t>(written_back_),
                    static_cast<off_t>(written_ - written_back_), SYNC_FILE_RANGE_WRITE);
    written_back_ = written_;
  }
}

}  // namespace trailgate::trail
