#include "base/cipher.h"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include <memory>

#include "base/error.h"

namespace trailgate {
namespace {

constexpr std::size_t kNonceBytes = 12;
constexpr int kTagBytes = kSealBytes - kNonceBytes;
// OpenSSL counts bytes in an int.
constexpr std::size_t kMostBytesAtOnce = std::size_t{1} << 30U;

using Cipher = std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)>;

const unsigned char* Bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

unsigned char* BytesAt(std::string& text, std::size_t offset) {
  return reinterpret_cast<unsigned char*>(text.data()) + offset;
}

void Require(bool succeeded) {
  if (!succeeded) {
    throw Error(ErrorCode::kIo, "OpenSSL could not encrypt or decrypt", "check its configuration");
  }
}

Cipher StartCipher(std::string_view key, std::string_view nonce, std::string_view context,
                   bool encrypts) {
  Cipher cipher(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  Require(cipher != nullptr && key.size() == kKeyBytes);
  Require(EVP_CipherInit_ex(cipher.get(), EVP_aes_256_gcm(), nullptr, Bytes(key), Bytes(nonce),
                            encrypts ? 1 : 0) == 1);
  int count = 0;
  Require(EVP_CipherUpdate(cipher.get(), nullptr, &count, Bytes(context),
                           static_cast<int>(context.size())) == 1);
  return cipher;
}

// Returns false if a text that is being decrypted does not match its tag.
bool RunCipher(const Cipher& cipher, std::string_view input, unsigned char* output) {
  int count = 0;
  for (std::size_t done = 0; done < input.size(); done += kMostBytesAtOnce) {
    const std::string_view part = input.substr(done, kMostBytesAtOnce);
    Require(EVP_CipherUpdate(cipher.get(), output + done, &count, Bytes(part),
                             static_cast<int>(part.size())) == 1);
  }
  return EVP_CipherFinal_ex(cipher.get(), output + input.size(), &count) == 1;
}

}  // namespace

std::string RandomBytes(std::size_t count) {
  std::string bytes(count, '\0');
  Require(RAND_bytes(BytesAt(bytes, 0), static_cast<int>(count)) == 1);
  return bytes;
}

std::string DeriveKey(std::string_view secret, std::string_view purpose) {
  std::string key(kKeyBytes, '\0');
  Require(EVP_Q_mac(nullptr, "HMAC", nullptr, "SHA256", nullptr, secret.data(), secret.size(),
                    Bytes(purpose), purpose.size(), BytesAt(key, 0), key.size(),
                    nullptr) != nullptr);
  return key;
}

std::string Seal(std::string_view key, std::string_view context, std::string_view plain) {
  std::string sealed = RandomBytes(kNonceBytes);
  const Cipher cipher = StartCipher(key, sealed, context, true);
  sealed.resize(plain.size() + kSealBytes);
  Require(RunCipher(cipher, plain, BytesAt(sealed, kNonceBytes)));
  Require(EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_AEAD_GET_TAG, kTagBytes,
                              BytesAt(sealed, kNonceBytes + plain.size())) == 1);
  return sealed;
}

std::optional<std::string> Unseal(std::string_view key, std::string_view context,
                                  std::string_view sealed) {
  if (sealed.size() < kSealBytes) {
    return std::nullopt;
  }
  const Cipher cipher = StartCipher(key, sealed, context, false);
  std::string plain(sealed.size() - kSealBytes, '\0');
  std::string tag(sealed.substr(kNonceBytes + plain.size()));
  Require(EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_AEAD_SET_TAG, kTagBytes, tag.data()) == 1);
  if (!RunCipher(cipher, sealed.substr(kNonceBytes, plain.size()), BytesAt(plain, 0))) {
    return std::nullopt;
  }
  return plain;
}

}  // namespace trailgate
