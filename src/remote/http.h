#pragma once

#include <cstdint>
#include <string>

#include "remote/tls_stream.h"

// HTTP/1.1 with one request to a connection. Only http.cc sees Boost.Beast, which compiles slowly.
namespace trailgate::remote {

enum class HttpStatus : std::uint16_t {
  kSwitchingProtocols = 101,
  kOk = 200,
  kBadRequest = 400,
  kUnauthorized = 401,
  kForbidden = 403,
  kNotFound = 404,
  kContentTooLarge = 413,
  kHeadersTooLarge = 431,
};

struct HttpRequest {
  std::string method;
  std::string target;
  // The protocol that the client wants to go on in, if any.
  std::string upgrade;
  std::string body;
};

struct HttpResponse {
  HttpStatus status = HttpStatus::kOk;
  std::string body;
  std::string upgrade;
};

// Thrown by whatever will not serve a request. The client gets the status and the cause.
class HttpRefusal : public Error {
 public:
  HttpRefusal(HttpStatus status, std::string cause)
      : Error(ErrorCode::kInvalidInput, std::move(cause)), status_(status) {}

  [[nodiscard]] HttpStatus Status() const { return status_; }

 private:
  HttpStatus status_;
};

// Throws HttpRefusal for one that is malformed or too large, without reading the rest of it.
[[nodiscard]] HttpRequest ReadRequest(TlsStream& stream);

void WriteResponse(TlsStream& stream, const HttpResponse& response);

// Sends `request`, and waits for the response.
[[nodiscard]] HttpResponse Ask(TlsStream& stream, const std::string& host,
                               const HttpRequest& request);

}  // namespace trailgate::remote
