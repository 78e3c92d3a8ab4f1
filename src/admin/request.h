#pragma once

#include <optional>
#include <string_view>

#include "admin/connectors.h"
#include "base/log.h"
#include "db/address.h"
#include "syntax/cursor.h"

namespace trailgate {

// What a session keeps from one command to the next.
struct SessionState {
  Connectors connectors;
  // Only the address: each command connects anew, so an idle shell holds no connection.
  std::optional<DatabaseAddress> login;
  bool ended = false;
};

// One command while it runs. A command reads all its arguments before it changes anything.
struct Request {
  // What follows the command's name.
  Cursor& arguments;
  SessionState& session;
  Log& reply;
};

// Throws if there has been no DBLOGIN.
[[nodiscard]] const DatabaseAddress& RequireLogin(const Request& request);

// Reports a failure that the command survives, and what it does about it.
void WarnOf(const Error& error, std::string_view consequence, Log& reply);

}  // namespace trailgate
