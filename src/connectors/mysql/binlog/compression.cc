#include "connectors/mysql/binlog/compression.h"

#include <zstd.h>

#include <algorithm>

#define ZLIB_CONST
#include <zlib.h>

#include "connectors/mysql/binlog/bytes.h"
#include "connectors/mysql/binlog/event.h"

namespace trailgate::mysql::binlog {
namespace {

// Deflate cannot do better, so a larger claim is damage and gets no memory.
constexpr std::uint64_t kBestDeflateRatio = 1040;
constexpr std::size_t kUnpackBytes = std::size_t{64} << 10;

// The low bits of `header` count the bytes of the length that follows it.
std::string_view Inflate(std::uint8_t header, Bytes in, int window_bits, std::string& buffer) {
  const std::uint64_t size = in.Big(header & 7U);
  if (size > UINT32_MAX || size > in.Rest().size() * kBestDeflateRatio) {
    ThrowMalformed("compressed data of an impossible size");
  }
  buffer.resize(size);
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(in.Rest().data()),
                  .avail_in = static_cast<uInt>(in.Rest().size()),
                  .next_out = reinterpret_cast<Bytef*>(buffer.data()),
                  .avail_out = static_cast<uInt>(size)};
  const bool is_whole = inflateInit2(&stream, window_bits) == Z_OK &&
                        inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
  inflateEnd(&stream);
  if (!is_whole) {
    ThrowMalformed("compressed data that cannot be unpacked");
  }
  return buffer;
}

}  // namespace

std::string_view InflateEvent(std::string_view packed, std::string& buffer) {
  Bytes in(packed);
  const std::uint8_t header = in.Byte();
  return Inflate(header, in, MAX_WBITS, buffer);
}

std::string_view InflateColumn(std::string_view packed, std::string& buffer) {
  constexpr std::uint8_t kHasNoWrapper = 8;
  Bytes in(packed);
  const std::uint8_t header = in.AtEnd() ? 0 : in.Byte();
  if (header == 0) {
    return in.Rest();
  }
  return Inflate(header, in, (header & kHasNoWrapper) != 0 ? -MAX_WBITS : MAX_WBITS, buffer);
}

PayloadReader::PayloadReader(std::string_view body) : context_(nullptr, ZSTD_freeDCtx) {
  constexpr std::uint64_t kMethodField = 2;
  constexpr std::uint64_t kZstd = 0;
  constexpr std::uint64_t kUncompressed = 255;
  Bytes in(body);
  std::uint64_t method = kUncompressed;
  for (std::uint64_t field = in.Packed(); field != 0; field = in.Packed()) {
    Bytes value(in.PackedString());
    method = field == kMethodField ? value.Packed() : method;
  }
  if (method == kZstd) {
    context_.reset(ZSTD_createDCtx());
    packed_ = in.Rest();
  } else if (method == kUncompressed) {
    unread_ = in.Rest();
    has_ended_ = true;
  } else {
    ThrowMalformed("a transaction that is compressed by an unknown method");
  }
}

std::optional<std::string_view> PayloadReader::Next() {
  constexpr std::size_t kSizeOffset = 9;
  if (!Unpack(kHeaderBytes) && unread_.empty()) {
    return std::nullopt;
  }
  Bytes header(unread_);
  header.Take(kSizeOffset);
  const std::size_t size = header.Little32();
  if (size < kHeaderBytes || !Unpack(size)) {
    ThrowMalformed("a compressed transaction that ends inside an event");
  }
  const std::string_view event = unread_.substr(0, size);
  unread_.remove_prefix(size);
  return event;
}

bool PayloadReader::Unpack(std::size_t count) {
  while (unread_.size() < count && !has_ended_) {
    buffer_.erase(0, buffer_.size() - unread_.size());
    const std::size_t kept = buffer_.size();
    // Growing by steps, a size that is claimed but not there costs nothing.
    buffer_.resize(kept + std::max(kUnpackBytes, std::min(kept, count - kept)));
    ZSTD_inBuffer in{packed_.data(), packed_.size(), 0};
    ZSTD_outBuffer out{buffer_.data(), buffer_.size(), kept};
    const std::size_t left = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(left) != 0 || (in.pos == 0 && out.pos == kept && left != 0)) {
      ThrowMalformed("a compressed transaction that cannot be unpacked");
    }
    packed_.remove_prefix(in.pos);
    has_ended_ = packed_.empty() && left == 0;
    buffer_.resize(out.pos);
    unread_ = buffer_;
  }
  return unread_.size() >= count;
}

}  // namespace trailgate::mysql::binlog
