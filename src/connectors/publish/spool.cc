#include "connectors/publish/spool.h"

#include <fcntl.h>

#include <string>
#include <utility>

namespace trailgate::publish {

constexpr std::size_t kMostHeldBytes = std::size_t{24} << 20U;

void Spool::Add(std::shared_ptr<const Batch> batch) {
  if (batch->bytes.empty()) {
    return;
  }
  Part part{.contents = batch->contents, .size = batch->bytes.size()};
  if (held_bytes_ + part.size <= kMostHeldBytes) {
    held_bytes_ += part.size;
    part.held = std::move(batch);
  } else {
    if (!file_) {
      file_.emplace(".", O_RDWR | O_TMPFILE);
    }
    file_->Write(batch->bytes);
  }
  parts_.push_back(std::move(part));
}

void Spool::ForEachContents(const std::function<void(const Contents&)>& take) const {
  for (const Part& part : parts_) {
    take(part.contents);
  }
}

void Spool::ForEach(const std::function<void(const Contents&, std::string_view)>& take) const {
  std::string bytes;
  std::uint64_t offset = 0;
  for (const Part& part : parts_) {
    if (part.held != nullptr) {
      take(part.contents, part.held->bytes);
      continue;
    }
    bytes.resize(part.size);
    if (!file_ || file_->ReadAt(offset, bytes) != part.size) {
      throw Error(ErrorCode::kDamaged, "the temporary file of a large transaction is cut short",
                  "check the disk of this home, and start again");
    }
    offset += part.size;
    take(part.contents, bytes);
  }
}

}  // namespace trailgate::publish
