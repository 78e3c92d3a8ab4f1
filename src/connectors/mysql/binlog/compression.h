#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct ZSTD_DCtx_s;

namespace trailgate::mysql::binlog {

// MariaDB's log_bin_compress, and its COMPRESSED columns. The result may view `buffer`.
[[nodiscard]] std::string_view InflateEvent(std::string_view packed, std::string& buffer);
[[nodiscard]] std::string_view InflateColumn(std::string_view packed, std::string& buffer);

// MySQL's binlog_transaction_compression: one event that holds all those of a transaction. They
// are unpacked a few at a time, however many there are.
class PayloadReader {
 public:
  // `body` must stay valid while this is read.
  explicit PayloadReader(std::string_view body);

  // Valid until the next call. Empty after the last.
  [[nodiscard]] std::optional<std::string_view> Next();

 private:
  // Returns false if the payload ends before `count` unread bytes are there.
  bool Unpack(std::size_t count);

  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> context_;
  std::string_view packed_;
  bool has_ended_ = false;
  std::string buffer_;
  std::string_view unread_;
};

}  // namespace trailgate::mysql::binlog
