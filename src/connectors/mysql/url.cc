#include "connectors/mysql/url.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>

#include "base/percent.h"
#include "base/text.h"
#include "connectors/mysql/scanning.h"

namespace trailgate::mysql {
namespace {

class UrlParser {
 public:
  explicit UrlParser(const Location& where) : where_(where) {}

  Login Parse(std::string_view rest) {
    TakeUntil(rest, ':');
    Require(rest.starts_with("//"));
    rest.remove_prefix(2);
    std::string_view path = TakeUntil(rest, '?');
    std::string_view server = TakeUntil(path, '/');
    if (server.find('@') != std::string_view::npos) {
      std::string_view account = TakeUntil(server, '@');
      login_.user = Decoded(TakeUntil(account, ':'));
      login_.password = Decoded(account);
    }
    // A stray delimiter in a password pushes the rest of it into these parts.
    Require(server.find('@') == std::string_view::npos && path.find('@') == std::string_view::npos);
    ParseServer(server);
    login_.database = Decoded(path);
    while (!rest.empty()) {
      std::string_view option = TakeUntil(rest, '&');
      const std::string_view name = TakeUntil(option, '=');
      SetOption(Plain(name), Decoded(option));
    }
    login_.tls = tls_.value_or(login_.authority_file.empty() ? Login::Tls::kIfOffered
                                                             : Login::Tls::kVerified);
    return login_;
  }

 private:
  // Drivers differ in how they write ssl-mode and VERIFY_CA.
  static std::string Plain(std::string_view word) {
    std::string plain = LowerCase(word);
    std::erase_if(plain, [](char letter) { return letter == '-' || letter == '_'; });
    return plain;
  }

  void Require(bool holds) const {
    if (!holds) {
      throw Error(ErrorCode::kInvalidInput, "this is not a valid MySQL URL",
                  "write mysql://user@host:port/database, with any of sslmode (disable, prefer, "
                  "require, verify-full), sslrootcert, sslcert, sslkey and socket after a ?; "
                  "percent-encode @ / ? and % in a password",
                  where_);
    }
  }

  [[nodiscard]] std::string Decoded(std::string_view text) const {
    Require(!HasBarePercent(text) && text.find("%00") == std::string_view::npos);
    return PercentDecoded(text);
  }

  void ParseServer(std::string_view server) {
    if (server.starts_with('[')) {
      Require(server.find(']') != std::string_view::npos);
      login_.host = TakeUntil(server, ']').substr(1);
      Require(TakeUntil(server, ':').empty());
    } else {
      login_.host = Decoded(TakeUntil(server, ':'));
    }
    if (!server.empty()) {
      Require(absl::SimpleAtoi(std::string(server), &login_.port));
      Require(login_.port >= 1 && login_.port <= UINT16_MAX);
    }
  }

  void SetOption(const std::string& name, const std::string& value) {
    using enum Login::Tls;
    static const std::map<std::string, Login::Tls> modes = {
        {"disable", kOff},         {"disabled", kOff},
        {"prefer", kIfOffered},    {"preferred", kIfOffered},
        {"require", kRequired},    {"required", kRequired},
        {"verifyca", kVerified},   {"verifyidentity", kVerified},
        {"verifyfull", kVerified},
    };
    static const std::map<std::string, std::string Login::*> texts = {
        {"user", &Login::user},
        {"password", &Login::password},
        {"socket", &Login::socket},
        {"sslrootcert", &Login::authority_file},
        {"sslca", &Login::authority_file},
        {"sslcert", &Login::certificate_file},
        {"sslkey", &Login::key_file},
    };
    if (name == "sslmode") {
      Require(modes.contains(Plain(value)));
      tls_ = modes.at(Plain(value));
    } else {
      Require(texts.contains(name));
      login_.*texts.at(name) = value;
    }
  }

  const Location& where_;
  Login login_;
  std::optional<Login::Tls> tls_;
};

// As the client library would, if the variables were the process's own.
void CompleteFromEnvironment(const DatabaseAddress& address, Login& login) {
  std::map<std::string, std::string> variables;
  for (const auto& [name, value] : address.environment) {
    variables[name] = value;
  }
  if (login.password.empty()) {
    login.password = variables["MYSQL_PWD"];
  }
  if (login.port != 0 || !login.socket.empty()) {
    return;
  }
  if (login.host.empty() || login.host == "localhost") {
    login.socket = variables["MYSQL_UNIX_PORT"];
  } else if (const std::string& port = variables["MYSQL_TCP_PORT"];
             !port.empty() && (!absl::SimpleAtoi(port, &login.port) || login.port > UINT16_MAX)) {
    throw Error(ErrorCode::kInvalidInput, "MYSQL_TCP_PORT is not a port number",
                "correct its SETENV, or put the port in the URL", address.where);
  }
}

}  // namespace

Login ParseUrl(const DatabaseAddress& address) {
  Login login = UrlParser(address.where).Parse(address.url);
  if (!address.user.empty()) {
    login.user = address.user;
  }
  if (!address.password.empty()) {
    login.password = address.password;
  }
  CompleteFromEnvironment(address, login);
  return login;
}

}  // namespace trailgate::mysql
