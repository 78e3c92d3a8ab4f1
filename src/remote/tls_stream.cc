#include "remote/tls_stream.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

#include "remote/identity.h"
#include "remote/web_certificate.h"

namespace trailgate::remote {
namespace {

// OpenSSL would otherwise make a system call or two for each record of 16 KiB.
constexpr int kTlsBufferBytes = 128 << 10;
constexpr int kMostCertificateBytes = 16 << 10;
constexpr std::size_t kSharedSecretBytes = 32;
// One AES-GCM key is safe for 2^24.5 records (RFC 8446, 5.5), and OpenSSL does not count them. This
// many are at most 1 GiB.
constexpr std::size_t kRecordsPerKey = std::size_t{1} << 16U;

// OpenSSL writes with write(2). Unlike SIG_IGN, a handler is not passed on to child programs.
void SurviveBrokenPipes() {
  struct sigaction action = {};
  if (sigaction(SIGPIPE, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
    action.sa_handler = [](int /*signal*/) {};
    sigaction(SIGPIPE, &action, nullptr);
  }
}

// Another home names neither a server nor a protocol in its hello; web clients name one or both.
int ChooseCertificate(SSL* ssl, int* /*alert*/, void* web_context) {
  const auto names = [ssl](unsigned extension) {
    const unsigned char* bytes = nullptr;
    std::size_t size = 0;
    return SSL_client_hello_get0_ext(ssl, extension, &bytes, &size) == 1;
  };
  if (!names(TLSEXT_TYPE_server_name) &&
      !names(TLSEXT_TYPE_application_layer_protocol_negotiation)) {
    return SSL_CLIENT_HELLO_SUCCESS;
  }
  SSL_set_verify(ssl, SSL_VERIFY_NONE, nullptr);
  const bool switched = SSL_set_SSL_CTX(ssl, static_cast<SSL_CTX*>(web_context)) != nullptr;
  return switched ? SSL_CLIENT_HELLO_SUCCESS : SSL_CLIENT_HELLO_ERROR;
}

}  // namespace

TlsContext::TlsContext() : context_(SSL_CTX_new(TLS_method()), SSL_CTX_free) {
  SurviveBrokenPipes();
  const Identity identity;
  RequireOpenSsl(context_ != nullptr);
  RequireOpenSsl(SSL_CTX_set_min_proto_version(Get(), TLS1_3_VERSION) == 1);
  RequireOpenSsl(SSL_CTX_set_ciphersuites(Get(), "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384") ==
                 1);
  RequireOpenSsl(SSL_CTX_use_certificate(Get(), identity.Certificate()) == 1);
  RequireOpenSsl(SSL_CTX_use_PrivateKey(Get(), identity.Key()) == 1);
  // Asks for the peer's certificate, but follows no chain: keys are pinned, not certified.
  SSL_CTX_set_verify(Get(), SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_cert_verify_callback(
      Get(), [](X509_STORE_CTX*, void*) { return 1; }, nullptr);
  SSL_CTX_set_max_cert_list(Get(), kMostCertificateBytes);
  SSL_CTX_set_num_tickets(Get(), 0);
  SSL_CTX_set_session_cache_mode(Get(), SSL_SESS_CACHE_OFF);
  // Messages carry their own lengths, so one that is cut short is noticed anyway.
  SSL_CTX_set_options(Get(), SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_read_ahead(Get(), 1);
  SSL_CTX_set_default_read_buffer_len(Get(), kTlsBufferBytes);
}

void TlsContext::ServeWebClientsWith(const WebCertificate& certificate) const {
  SSL_CTX_set_client_hello_cb(Get(), ChooseCertificate, certificate.Context());
}

TlsStream::TlsStream(const TlsContext& context, int socket, std::string peer)
    : ssl_(SSL_new(context.Get()), SSL_free), socket_(socket), peer_(std::move(peer)) {
  RequireOpenSsl(ssl_ && SSL_set_rfd(ssl_.get(), socket) == 1);
  BIO* const buffer = BIO_new(BIO_f_buffer());
  RequireOpenSsl(buffer != nullptr);
  SSL_set0_wbio(ssl_.get(), BIO_push(buffer, BIO_new_socket(socket, BIO_NOCLOSE)));
  RequireOpenSsl(BIO_next(buffer) != nullptr &&
                 BIO_set_write_buffer_size(buffer, kTlsBufferBytes) == 1);
}

void TlsStream::AllowSilence(Milliseconds longest) {
  limit_ = longest;
  finish_by_.reset();
}

void TlsStream::FinishWithin(Milliseconds limit) {
  limit_ = limit;
  finish_by_ = SteadyClock::now() + limit;
}

void TlsStream::Complete(const auto& call) {
  while (!finish_by_ || SteadyClock::now() < *finish_by_) {
    ERR_clear_error();
    const int result = call();
    if (result > 0) {
      return;
    }
    Await(ReasonToWait(result));
  }
  throw Silent();
}

void TlsStream::ShakeHandsAsClient() {
  Complete([&] { return SSL_connect(ssl_.get()); });
}

void TlsStream::ShakeHandsAsServer() {
  Complete([&] { return SSL_accept(ssl_.get()); });
}

std::string TlsStream::PeerFingerprint() const {
  const X509* const certificate = SSL_get0_peer_certificate(ssl_.get());
  return certificate == nullptr ? std::string() : Fingerprint(certificate);
}

std::string TlsStream::SharedSecret(std::string_view purpose) const {
  const std::string label = fmt::format("EXPERIMENTAL trailgate {}", purpose);
  std::string secret(kSharedSecretBytes, '\0');
  auto* const bytes = reinterpret_cast<unsigned char*>(secret.data());
  RequireOpenSsl(SSL_export_keying_material(ssl_.get(), bytes, secret.size(), label.data(),
                                            label.size(), nullptr, 0, 0) == 1);
  return secret;
}

bool TlsStream::HasInput() {
  char next = 0;
  ERR_clear_error();
  const int result = SSL_peek(ssl_.get(), &next, 1);
  if (result <= 0) {
    std::ignore = ReasonToWait(result);
  }
  return result > 0;
}

std::size_t TlsStream::ReadSome(std::span<char> into) {
  std::size_t count = 0;
  Complete([&] { return SSL_read_ex(ssl_.get(), into.data(), into.size(), &count); });
  return count;
}

void TlsStream::Write(std::string_view bytes) {
  // This is refused only on a link that has failed, which the write then reports.
  if (records_under_key_ >= kRecordsPerKey &&
      SSL_key_update(ssl_.get(), SSL_KEY_UPDATE_NOT_REQUESTED) == 1) {
    records_under_key_ = 0;
  }
  std::size_t count = 0;
  Complete([&] { return SSL_write_ex(ssl_.get(), bytes.data(), bytes.size(), &count); });
  records_under_key_ += 1 + (count / SSL3_RT_MAX_PLAIN_LENGTH);
}

void TlsStream::Flush() {
  BIO* const buffer = SSL_get_wbio(ssl_.get());
  while (BIO_flush(buffer) <= 0) {
    if (BIO_should_retry(buffer) == 0) {
      throw Lost(std::generic_category().message(errno));
    }
    Await(WaitFor::kRoom);
  }
}

void TlsStream::Linger() {
  SSL_shutdown(ssl_.get());
  LingerOn(socket_);
}

void TlsStream::Cut() const {
  shutdown(socket_, SHUT_RDWR);
}

LinkLost TlsStream::Silent() const {
  return LinkLost(fmt::format("{} did not answer within {} s", peer_, limit_.count() / 1000));
}

WaitFor TlsStream::ReasonToWait(int result) const {
  const int error_number = errno;
  switch (SSL_get_error(ssl_.get(), result)) {
    case SSL_ERROR_WANT_READ:
      return WaitFor::kInput;
    case SSL_ERROR_WANT_WRITE:
      return WaitFor::kRoom;
    case SSL_ERROR_ZERO_RETURN:
      throw Lost("the other end closed it");
    case SSL_ERROR_SYSCALL:
      // OpenSSL 3.0 says this when a key update's flush must wait behind our own buffer.
      if (error_number == EAGAIN && SSL_want_write(ssl_.get())) {
        return WaitFor::kRoom;
      }
      throw Lost(std::generic_category().message(error_number));
    default:
      const char* const reason = ERR_reason_error_string(ERR_peek_last_error());
      throw Lost(fmt::format("TLS failed ({})", reason == nullptr ? "no reason given" : reason));
  }
}

void TlsStream::Await(WaitFor what) const {
  const SteadyClock::time_point end = finish_by_.value_or(SteadyClock::now() + limit_);
  for (auto now = SteadyClock::now(); now < end; now = SteadyClock::now()) {
    if (WaitUntilReady(socket_, what, std::chrono::ceil<Milliseconds>(end - now))) {
      return;
    }
  }
  throw Silent();
}

LinkLost TlsStream::Lost(std::string_view reason) const {
  return LinkLost(fmt::format("lost the connection with {}: {}", peer_, reason));
}

}  // namespace trailgate::remote
