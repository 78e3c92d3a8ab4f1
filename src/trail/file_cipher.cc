#include "trail/file_cipher.h"

#include <utility>

#include "trail/encoding.h"

namespace trailgate::trail {
namespace {

constexpr std::size_t kSaltBytes = 16;
constexpr std::size_t kKeyCheckBytes = 8;

std::string KeyCheck(std::string_view secret, const std::string& salt) {
  return DeriveKey(secret, "trail key check " + salt).substr(0, kKeyCheckBytes);
}

std::string BlockContext(std::uint64_t offset, std::uint32_t flags, std::string_view clear) {
  return Encode([&](auto& out) {
    out.Fixed(offset);
    out.Fixed(flags);
    out.Bytes(clear);
  });
}

}  // namespace

std::string_view ClearPart(std::string_view payload) {
  ByteReader in(payload);
  const auto clear_bytes = in.Fixed<std::uint32_t>();
  in.Bytes(kSealBytes + clear_bytes);
  return payload.substr(payload.size() - clear_bytes);
}

TrailFileHeader::Encryption NewEncryption(std::string key_name, std::string_view secret) {
  const std::string salt = RandomBytes(kSaltBytes);
  return {.key_name = std::move(key_name), .salt = salt, .key_check = KeyCheck(secret, salt)};
}

bool Fits(const TrailFileHeader::Encryption& encryption, std::string_view secret) {
  return encryption.key_check == KeyCheck(secret, encryption.salt);
}

std::string DescribeKey(std::string_view key_name) {
  return key_name.empty() ? "the master key" : "key " + std::string(key_name);
}

FileCipher::FileCipher(std::string_view header, std::string_view secret)
    : key_(DeriveKey(secret, "trail file " + std::string(header))) {}

void FileCipher::Encrypt(std::uint64_t offset, std::uint32_t flags, std::span<char> payload,
                         std::size_t clear_bytes) const {
  const std::string_view records(payload.data() + kCipherBytes, payload.size() - kCipherBytes);
  const std::size_t hidden_bytes = records.size() - clear_bytes;
  const std::string sealed = Seal(key_, BlockContext(offset, flags, records.substr(hidden_bytes)),
                                  records.substr(0, hidden_bytes));
  ByteWriter out(payload.data());
  out.Fixed(static_cast<std::uint32_t>(clear_bytes));
  out.Bytes(sealed);
}

std::optional<std::string_view> FileCipher::Decrypt(std::uint64_t offset, std::uint32_t flags,
                                                    std::span<char> payload) const {
  const std::string_view whole(payload.data(), payload.size());
  if (whole.size() < kCipherBytes ||
      whole.size() - kCipherBytes < ByteReader(whole).Fixed<std::uint32_t>()) {
    return std::nullopt;
  }
  const std::string_view clear = ClearPart(whole);
  const std::string_view sealed =
      whole.substr(0, whole.size() - clear.size()).substr(sizeof(std::uint32_t));
  const std::optional<std::string> hidden =
      Unseal(key_, BlockContext(offset, flags, clear), sealed);
  if (!hidden) {
    return std::nullopt;
  }
  ByteWriter(payload.data() + kCipherBytes).Bytes(*hidden);
  return whole.substr(kCipherBytes);
}

}  // namespace trailgate::trail
