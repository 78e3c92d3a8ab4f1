#pragma once

#include <cstdint>
#include <string>

#include "db/address.h"

namespace trailgate::mysql {

// What a URL says. Empty parts are left to the client library. It holds secrets.
struct Login {
  enum class Tls : std::uint8_t { kOff, kIfOffered, kRequired, kVerified };

  std::string host;
  unsigned port = 0;
  std::string socket;
  std::string user;
  std::string password;
  std::string database;
  Tls tls = Tls::kIfOffered;
  std::string authority_file;
  std::string certificate_file;
  std::string key_file;
};

// No error repeats any of the URL.
[[nodiscard]] Login ParseUrl(const DatabaseAddress& address);

}  // namespace trailgate::mysql
