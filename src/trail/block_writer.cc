#include "trail/block_writer.h"

#include <cstring>
#include <utility>

namespace trailgate::trail {

BlockWriter::BlockWriter(TrailStore& store, std::string_view header, std::uint64_t file_bytes,
                         std::string_view secret)
    : store_(&store),
      first_block_(header.size()),
      written_(file_bytes),
      written_boundary_(file_bytes),
      buffer_(kBlockBytes) {
  const TrailFileHeader facts = DecodeFileHeader(header);
  seed_ = FileSeed(facts);
  if (facts.encryption) {
    cipher_.emplace(header, secret);
    lead_ += kCipherBytes;
  }
  finished_ = used_ = lead_;
}

void BlockWriter::Added(RecordType type, std::size_t size) {
  if (type == RecordType::kSchema) {
    open_flags_ |= kHasSchemas;
  } else if (IsBoundary(type)) {
    open_flags_ |= kEndsAtBoundary;
    boundary_record_bytes_ = size;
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
  if (finished_ > lead_) {
    WriteBlock(std::span(buffer_).first(finished_), std::exchange(finished_flags_, 0));
    const std::size_t open_bytes = used_ - finished_;
    std::memmove(&buffer_[lead_], buffer_.data() + finished_, open_bytes);
    finished_ = lead_;
    used_ = lead_ + open_bytes;
  }
  return written_boundary_;
}

char* BlockWriter::MakeRoom(std::size_t size) {
  FlushToBoundary();
  if (size > buffer_.size() - used_ && used_ > lead_) {
    WriteBlock(std::span(buffer_).first(used_), std::exchange(open_flags_, 0));
    used_ = lead_;
  }
  if (size > buffer_.size() - used_) {
    oversize_ = oversize_storage_.Allocate(lead_ + size);
    return &oversize_[lead_];
  }
  return &buffer_[std::exchange(used_, used_ + size)];
}

void BlockWriter::WriteBlock(std::span<char> block, std::uint32_t flags) {
  const bool ends_at_boundary = (flags & kEndsAtBoundary) != 0;
  if (cipher_) {
    flags |= kEncrypted;
    cipher_->Encrypt(written_, flags, block.subspan(kBlockHeaderBytes),
                     ends_at_boundary ? boundary_record_bytes_ : 0);
  }
  SealBlock(seed_ + written_, flags, block);
  store_->Append({block.data(), block.size()});
  written_ += block.size();
  if (ends_at_boundary) {
    written_boundary_ = written_;
  }
}

}  // namespace trailgate::trail
