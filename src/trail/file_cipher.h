#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/cipher.h"
#include "trail/file_header.h"

// The payload of an encrypted block is the size of its clear part, the sealed records, and the
// clear part. That part is the commit or heartbeat that ends the block, if one does, so that a
// trail can be recovered without its key.
namespace trailgate::trail {

// How much longer encryption makes a payload.
inline constexpr std::size_t kCipherBytes = sizeof(std::uint32_t) + kSealBytes;

// Throws kDamaged.
[[nodiscard]] std::string_view ClearPart(std::string_view payload);

// With a new salt.
[[nodiscard]] TrailFileHeader::Encryption NewEncryption(std::string key_name,
                                                        std::string_view secret);

[[nodiscard]] bool Fits(const TrailFileHeader::Encryption& encryption, std::string_view secret);

// "key NAME" or "the master key".
[[nodiscard]] std::string DescribeKey(std::string_view key_name);

// Works in place, on the blocks of one file. A block opens only under that file's header, at its
// own offset and with its own flags.
class FileCipher {
 public:
  FileCipher(std::string_view header, std::string_view secret);

  // The records follow kCipherBytes of room in `payload`. The last `clear_bytes` stay readable.
  void Encrypt(std::uint64_t offset, std::uint32_t flags, std::span<char> payload,
               std::size_t clear_bytes) const;

  // Returns the records, which end where `payload` does; empty if anything has been altered.
  [[nodiscard]] std::optional<std::string_view> Decrypt(std::uint64_t offset, std::uint32_t flags,
                                                        std::span<char> payload) const;

 private:
  std::string key_;
};

}  // namespace trailgate::trail
