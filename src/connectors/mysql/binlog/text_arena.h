#pragma once

#include <algorithm>
#include <string_view>

#include "base/storage.h"
#include "connectors/mysql/binlog/number_text.h"
#include "model/value.h"

namespace trailgate::mysql::binlog {

// Lets values be written straight into a batch's storage before their lengths are known.
class TextArena {
 public:
  explicit TextArena(Storage& storage) : storage_(storage) {}

  // Where to write the next value, which takes at most `most` bytes.
  [[nodiscard]] char* Reserve(std::size_t most) {
    if (most > spare_.size()) {
      spare_ = storage_.Allocate(std::max(most, kChunkBytes));
    }
    return spare_.data();
  }

  // What was written there, up to `end`.
  [[nodiscard]] Value Finish(const char* end) {
    const std::string_view text(spare_.data(), end);
    spare_ = spare_.subspan(text.size());
    return Value(text);
  }

  // As \x00ff, with zero bytes added up to `least`.
  [[nodiscard]] Value CopyBinary(std::string_view bytes, std::size_t least = 0) {
    const std::size_t padding = least - std::min(least, bytes.size());
    char* const out = std::copy_n("\\x", 2, Reserve(2 * (bytes.size() + padding + 1)));
    return Finish(std::fill_n(WriteHex(out, bytes), 2 * padding, '0'));
  }

  [[nodiscard]] Value Copy(std::string_view text) {
    char* const out = Reserve(text.size());
    return Finish(out + text.copy(out, text.size()));
  }

 private:
  static constexpr std::size_t kChunkBytes = std::size_t{16} << 10;

  Storage& storage_;
  std::span<char> spare_;
};

}  // namespace trailgate::mysql::binlog
