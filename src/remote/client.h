#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/remote_host.h"
#include "remote/http.h"
#include "remote/peers.h"
#include "remote/same_user.h"

namespace trailgate::remote {

// A connection to the Manager of another home, for one request.
class Client {
 public:
  explicit Client(const RemoteHost& host);

  [[nodiscard]] TlsStream& Stream() { return stream_; }

  // Nothing is known of the server yet, so `request` must hold nothing private. Throws if an
  // ACCESSRULE denies it.
  [[nodiscard]] HttpResponse Send(const HttpRequest& request);

  // After Send(). Throws kLoginRefused unless the server is a paired home or our own user's.
  [[nodiscard]] Trust VerifyServer() const;

  // In lower case, as a Peer records it.
  [[nodiscard]] std::string Address() const;

  [[nodiscard]] Error NotPaired() const;

  // For a response that has no meaning of its own.
  [[nodiscard]] Error Unexpected(const HttpResponse& response) const;

 private:
  RemoteHost host_;
  TlsContext tls_;
  Descriptor socket_;
  TlsStream stream_;
  bool same_user_ = false;
};

// A peer's text, made fit for one line of our log.
[[nodiscard]] std::string Printable(std::string_view text);

}  // namespace trailgate::remote
