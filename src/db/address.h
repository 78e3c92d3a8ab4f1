#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/error.h"

namespace trailgate {

// Which database to open, and as whom. It holds secrets: show only Describe().
struct DatabaseAddress {
  // postgresql://..., or sqlite:PATH. Parts that are left out come from the client library.
  std::string url;
  // USERID and PASSWORD; if set, they override the URL's.
  std::string user;
  std::string password;
  Location where;
  // The SETENV of the file that names it, for a process that serves several files.
  std::vector<std::pair<std::string, std::string>> environment;
  // Until the home's credentials have filled in the above: USERIDALIAS and its DOMAIN, and the
  // ENCRYPTKEY of a password that is still encrypted.
  std::string alias;
  std::string alias_domain;
  std::string password_key;
  // The URL is only that of GLOBALS or ORACLE_SID, so a database in the alias comes first.
  bool url_is_default = false;
  // For a Replicat that may have a standby: marks its sessions, for Target::EndRivalSessions().
  std::string seat;
};

// The URL without its user, password and options.
[[nodiscard]] std::string Describe(const DatabaseAddress& address);

}  // namespace trailgate
