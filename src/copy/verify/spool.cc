#include "copy/verify/spool.h"

#include <fcntl.h>

#include <filesystem>

#include "base/cipher.h"
#include "base/random_id.h"
#include "base/stop.h"
#include "home/layout.h"
#include "trail/encoding.h"

namespace trailgate::verify {
namespace {

constexpr std::string_view kScratchFolder = "dirtmp";

// A value is one of these numbers, or else the size of its text beyond them.
constexpr std::uint64_t kSpooledAbsent = 0;
constexpr std::uint64_t kSpooledNull = 1;
constexpr std::uint64_t kSpooledText = 2;

void PutEntry(auto& out, const Spool::Entry& entry) {
  out.Fixed(entry.tag);
  out.Fixed(entry.number);
  out.Varint(entry.values.size());
  for (const Value& value : entry.values) {
    const std::uint64_t state = value.IsNull() ? kSpooledNull : kSpooledAbsent;
    out.Varint(value.HasText() ? kSpooledText + value.Text().size() : state);
    out.Bytes(value.Text());
  }
}

bool ReadEntries(std::string_view bytes, const std::function<bool(const Spool::Entry&)>& take) {
  trail::ByteReader reader(bytes);
  std::vector<Value> values;
  while (!reader.Rest().empty()) {
    const auto tag = reader.Fixed<std::uint8_t>();
    const auto number = reader.Fixed<std::uint64_t>();
    values.resize(reader.Count());
    for (Value& value : values) {
      const std::uint64_t state = reader.Varint();
      if (state >= kSpooledText) {
        value = Value(reader.Bytes(state - kSpooledText));
      } else {
        value = state == kSpooledNull ? Value::Null() : Value();
      }
    }
    if (!take({tag, number, values})) {
      return false;
    }
  }
  return true;
}

File OpenNamelessFile() {
  File file(WithFolder(std::filesystem::path(kScratchFolder) / RandomId()),
            O_RDWR | O_CREAT | O_EXCL);
  std::error_code ignored;
  std::filesystem::remove(file.Path(), ignored);
  return file;
}

}  // namespace

Spool::Spool(std::size_t lanes, std::size_t memory) : lanes_(lanes), memory_(memory) {}

void Spool::Add(std::size_t lane, const Entry& entry) {
  trail::ByteCounter counter;
  PutEntry(counter, entry);

  const std::scoped_lock lock(mutex_);
  std::string& buffer = lanes_[lane].buffer;
  buffer.resize(buffer.size() + counter.Size());
  trail::ByteWriter writer(buffer.data() + buffer.size() - counter.Size());
  PutEntry(writer, entry);
  ++lanes_[lane].count;
  buffered_ += counter.Size();
  if (buffered_ > memory_) {
    Flush();
  }
}

void Spool::Flush() {
  if (!file_) {
    file_.emplace(OpenNamelessFile());
    key_ = RandomBytes(kKeyBytes);
  }
  for (Lane& lane : lanes_) {
    if (lane.buffer.empty()) {
      continue;
    }
    std::string plain = std::exchange(lane.buffer, {});
    plain += trail::Encode([&](auto& out) {
      out.Fixed(lane.last.offset);
      out.Fixed(lane.last.size);
    });
    const std::string sealed = Seal(key_, "", plain);
    file_->WriteAt(file_size_, sealed);
    lane.last = {file_size_, sealed.size()};
    file_size_ += sealed.size();
  }
  buffered_ = 0;
}

void Spool::Read(std::size_t lane, const std::function<bool(const Entry&)>& take) const {
  bool goes_on = ReadEntries(lanes_[lane].buffer, take);
  for (Chunk chunk = lanes_[lane].last; goes_on && file_ && chunk.size > 0;) {
    ThrowIfStopRequested();
    std::string sealed(chunk.size, '\0');
    sealed.resize(file_->ReadAt(chunk.offset, sealed));
    const std::optional<std::string> plain = Unseal(key_, "", std::exchange(sealed, {}));
    if (!plain) {
      throw Error(ErrorCode::kDamaged, "a scratch file in dirtmp is not as it was written",
                  "check the disk, and try again");
    }
    const std::string_view entries(plain->data(), plain->size() - sizeof(Chunk));
    trail::ByteReader link(std::string_view(*plain).substr(entries.size()));
    chunk.offset = link.Fixed<std::uint64_t>();
    chunk.size = link.Fixed<std::uint64_t>();
    goes_on = ReadEntries(entries, take);
  }
}

}  // namespace trailgate::verify
