#include "base/storage.h"

#include <algorithm>
#include <utility>

namespace trailgate {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{32} << 10;

}  // namespace

std::span<char> Storage::Allocate(std::size_t size) {
  if (size > spare_.size()) {
    if (size >= kChunkBytes / 4) {
      return AllocateChunk(size);
    }
    spare_ = AllocateChunk(kChunkBytes);
  }
  const std::span<char> bytes = spare_.first(size);
  spare_ = spare_.subspan((size + kAlignment - 1) / kAlignment * kAlignment);
  return bytes;
}

std::string_view Storage::Copy(std::string_view text) {
  const std::span<char> bytes = Allocate(text.size());
  // GCC 12 makes std::ranges::copy go byte by byte.
  text.copy(bytes.data(), bytes.size());
  return {bytes.data(), bytes.size()};
}

void Storage::Keep(std::shared_ptr<const void> owner, std::size_t size) {
  owners_.push_back(std::move(owner));
  bytes_ += size;
}

void Storage::KeepAll(const Storage& other) {
  owners_.insert(owners_.end(), other.owners_.begin(), other.owners_.end());
  bytes_ += other.bytes_;
}

std::span<char> Storage::AllocateChunk(std::size_t size) {
  void* const chunk = ::operator new(size);
  Keep(std::shared_ptr<void>(chunk, [](void* memory) { ::operator delete(memory); }), size);
  return {static_cast<char*>(chunk), size};
}

}  // namespace trailgate
