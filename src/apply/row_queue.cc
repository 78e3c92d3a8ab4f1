#include "apply/row_queue.h"

#include <fcntl.h>

#include <cstring>

#include "base/error.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostHeldBytes = std::size_t{4} << 20;
constexpr std::uint64_t kNullLength = UINT64_MAX;

void AppendLength(std::string& bytes, std::uint64_t length) {
  bytes.append(reinterpret_cast<const char*>(&length), sizeof length);
}

std::uint64_t TakeLength(std::string_view& bytes) {
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data(), sizeof length);
  bytes.remove_prefix(sizeof length);
  return length;
}

std::span<Value> DecodeQueuedRow(std::string_view bytes, Storage& storage) {
  const std::span<Value> row = storage.AllocateArray<Value>(TakeLength(bytes));
  for (Value& value : row) {
    const std::uint64_t length = TakeLength(bytes);
    value = length == kNullLength ? Value::Null() : Value(bytes.substr(0, length));
    bytes.remove_prefix(value.Text().size());
  }
  return row;
}

}  // namespace

void RowQueue::Push(std::span<const Value> row) {
  std::string bytes;
  AppendLength(bytes, row.size());
  for (const Value& value : row) {
    AppendLength(bytes, value.HasText() ? value.Text().size() : kNullLength);
    bytes += value.Text();
  }
  if (read_at_ == written_to_ && held_bytes_ < kMostHeldBytes) {
    held_bytes_ += bytes.size();
    held_.push_back(std::move(bytes));
    return;
  }
  if (!file_) {
    // In the home, since the usual folder for such files may itself be memory.
    file_.emplace(".", O_RDWR | O_TMPFILE);
  }
  std::string framed;
  AppendLength(framed, bytes.size());
  framed += bytes;
  file_->WriteAt(written_to_, framed);
  written_to_ += framed.size();
}

std::span<Value> RowQueue::Pop(Storage& storage) {
  if (!held_.empty()) {
    const std::string_view bytes = storage.Copy(held_.front());
    held_bytes_ -= bytes.size();
    held_.pop_front();
    return DecodeQueuedRow(bytes, storage);
  }
  const auto read = [&](std::size_t size) {
    const std::span<char> into = storage.Allocate(size);
    if (!file_ || file_->ReadAt(read_at_, into) != size) {
      throw Error(ErrorCode::kIo, "a temporary file of rows has been cut short");
    }
    read_at_ += size;
    return std::string_view(into.data(), size);
  };
  std::string_view frame = read(sizeof(std::uint64_t));
  const std::string_view bytes = read(TakeLength(frame));
  if (Empty()) {
    Clear();
  }
  return DecodeQueuedRow(bytes, storage);
}

}  // namespace trailgate
