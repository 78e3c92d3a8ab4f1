#include "connectors/mysql/connect.h"

#include <errmsg.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "base/stop.h"
#include "connectors/mysql/result.h"
#include "connectors/mysql/url.h"
#include "connectors/mysql/waiting.h"

namespace trailgate::mysql {
namespace {

constexpr unsigned kHandshakeSeconds = 10;
// The protocol's own limit.
constexpr unsigned long kLargestPacket = 1UL << 30;
// Those that never send the password itself over a link that anybody might be reading.
constexpr const char* kSafeAuthentication =
    "mysql_native_password,caching_sha2_password,sha256_password,client_ed25519";

const char* OrNull(const std::string& text) {
  return text.empty() ? nullptr : text.c_str();
}

// Otherwise the server could ask for any of our files, and a transaction could silently go on in
// a new session.
void ForbidSurprises(MYSQL* handle) {
  const unsigned no_files = 0;
  const my_bool no_reconnection = 0;
  mysql_optionsv(handle, MYSQL_OPT_LOCAL_INFILE, &no_files);
  mysql_optionsv(handle, MYSQL_OPT_RECONNECT, &no_reconnection);
}

void SetTlsOptions(MYSQL* handle, const Login& login) {
  const my_bool yes = 1;
  if (login.tls != Login::Tls::kOff) {
    mysql_ssl_set(handle, OrNull(login.key_file), OrNull(login.certificate_file),
                  OrNull(login.authority_file), nullptr, nullptr);
    mysql_optionsv(handle, MYSQL_OPT_SSL_ENFORCE, &yes);
  }
  if (login.tls == Login::Tls::kVerified) {
    mysql_optionsv(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &yes);
  } else {
    mysql_optionsv(handle, MARIADB_OPT_RESTRICTED_AUTH, kSafeAuthentication);
  }
}

void SetOptions(MYSQL* handle, const Login& login) {
  ForbidSurprises(handle);
  SetTlsOptions(handle, login);
  mysql_optionsv(handle, MARIADB_OPT_IO_WAIT, &Waiting::Wait);
  mysql_optionsv(handle, MYSQL_OPT_CONNECT_TIMEOUT, &kHandshakeSeconds);
  mysql_optionsv(handle, MYSQL_OPT_MAX_ALLOWED_PACKET, &kLargestPacket);
  mysql_optionsv(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  mysql_optionsv(handle, MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "trailgate");
  if (login.port != 0 && login.socket.empty()) {
    // The library would take localhost to mean the default socket, whatever the port.
    const unsigned protocol = MYSQL_PROTOCOL_TCP;
    mysql_optionsv(handle, MYSQL_OPT_PROTOCOL, &protocol);
  }
  if (login.password.empty()) {
    mysql_optionsv(handle, MYSQL_READ_DEFAULT_GROUP, "trailgate");
  }
}

void TuneSocket(int fd) {
  // The library leaves its waiting to us only where a call would block.
  fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
  fcntl(fd, F_SETFD, FD_CLOEXEC);
  for (const auto& [option, value] :
       {std::pair(TCP_KEEPIDLE, 15), {TCP_KEEPINTVL, 5}, {TCP_KEEPCNT, 6}}) {
    setsockopt(fd, IPPROTO_TCP, option, &value, sizeof value);
  }
}

Error LoginError(const Failure& failure, const DatabaseAddress& address) {
  // A failed handshake is no passing trouble, unless it was the link that failed.
  const bool is_bad_tls = failure.number == CR_SSL_CONNECTION_ERROR &&
                          (failure.message.find("certificate") != std::string::npos ||
                           failure.message.find("not support") != std::string::npos ||
                           failure.message.find("No such file") != std::string::npos);
  if (failure.IsTransient() && !is_bad_tls) {
    return {ErrorCode::kUnavailable,
            fmt::format("cannot reach {}: {}", Describe(address), failure.message),
            "check the host and port, and that the server is running", address.where};
  }
  return {ErrorCode::kLoginRefused,
          fmt::format("cannot log in to {}: {}", Describe(address), failure.message),
          is_bad_tls ? "check sslmode and sslrootcert in the URL, and the server's certificate"
                     : "check the user, the password, the database's name and the user's grants",
          address.where};
}

}  // namespace

Handle Connect(const DatabaseAddress& address) {
  const Login login = ParseUrl(address);
  // The first mysql_init() would do this, but not safely beside other threads.
  [[maybe_unused]] static const int initialised = mysql_library_init(0, nullptr, nullptr);
  Handle handle(mysql_init(nullptr));
  if (!handle) {
    throw std::bad_alloc();
  }
  SetOptions(handle.get(), login);
  if (mysql_real_connect(
          handle.get(), OrNull(login.host), OrNull(login.user), OrNull(login.password),
          OrNull(login.database), login.port, OrNull(login.socket),
          CLIENT_FOUND_ROWS | CLIENT_MULTI_STATEMENTS | CLIENT_MULTI_RESULTS) == nullptr) {
    ThrowIfStopRequested();
    throw LoginError(LastFailure(handle.get()), address);
  }
  if (login.tls >= Login::Tls::kRequired && mysql_get_ssl_cipher(handle.get()) == nullptr) {
    throw Error(ErrorCode::kLoginRefused, fmt::format("{} does not offer TLS", Describe(address)),
                "give the server a certificate, or change sslmode in the URL", address.where);
  }
  // An option file has the last word on what was set before.
  ForbidSurprises(handle.get());
  TuneSocket(mysql_get_socket(handle.get()));
  return handle;
}

}  // namespace trailgate::mysql
