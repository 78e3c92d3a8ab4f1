#pragma once

#include <openssl/types.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/error.h"
#include "base/stop.h"
#include "remote/byte_stream.h"

namespace trailgate::remote {

class WebCertificate;

// TLS 1.3 under this home's identity. A handshake only proves that the peer holds the key that it
// shows; whether to trust that key is for the caller to decide.
class TlsContext {
 public:
  TlsContext();

  // Shows `certificate` to browsers and their kin in place of the identity, and asks them for none.
  void ServeWebClientsWith(const WebCertificate& certificate) const;

  [[nodiscard]] SSL_CTX* Get() const { return context_.get(); }

 private:
  std::shared_ptr<SSL_CTX> context_;
};

// One thread at a time may use it. Throws LinkLost, and kStopped from any wait.
class TlsStream final : public ByteStream {
 public:
  // `socket` outlives this. `peer` is for messages.
  TlsStream(const TlsContext& context, int socket, std::string peer);

  // Each of these replaces the other. The first limits every silence; the second, all that follows.
  void AllowSilence(Milliseconds longest);
  void FinishWithin(Milliseconds limit) override;

  void ShakeHandsAsClient();
  void ShakeHandsAsServer();

  [[nodiscard]] const std::string& Peer() const { return peer_; }

  // Empty if the peer showed no certificate.
  [[nodiscard]] std::string PeerFingerprint() const;

  // Bytes that the two ends of this connection share, and nobody else can know.
  [[nodiscard]] std::string SharedSecret(std::string_view purpose) const;

  // Does not wait.
  [[nodiscard]] bool HasInput();

  [[nodiscard]] std::size_t ReadSome(std::span<char> into) override;

  void Write(std::string_view bytes) override;
  void Flush() override;
  void Linger() override;

  // Makes every call fail from now on. Any thread may call this.
  void Cut() const;

  [[nodiscard]] LinkLost Silent() const;

 private:
  // Repeats an OpenSSL call until it succeeds.
  void Complete(const auto& call);
  [[nodiscard]] WaitFor ReasonToWait(int result) const;
  void Await(WaitFor what) const;
  [[nodiscard]] LinkLost Lost(std::string_view reason) const;

  std::shared_ptr<SSL> ssl_;
  int socket_;
  std::string peer_;
  std::size_t records_under_key_ = 0;
  Milliseconds limit_{0};
  std::optional<SteadyClock::time_point> finish_by_;
};

}  // namespace trailgate::remote
