#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

namespace trailgate::remote {

// The key by which other homes know this one, and a certificate that it signed itself.
class Identity {
 public:
  // Reads dircrd/identity.pem, and creates it on first use.
  Identity();

  [[nodiscard]] EVP_PKEY* Key() const { return key_.get(); }
  [[nodiscard]] X509* Certificate() const { return certificate_.get(); }

 private:
  std::shared_ptr<EVP_PKEY> key_;
  std::shared_ptr<X509> certificate_;
};

// The SHA-256 of the certificate's public key, in hexadecimal.
[[nodiscard]] std::string Fingerprint(const X509* certificate);

// Throws kIo, for a call to OpenSSL that no input can make fail.
void RequireOpenSsl(bool succeeded);

}  // namespace trailgate::remote
