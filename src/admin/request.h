#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "admin/connectors.h"
#include "admin/console.h"
#include "admin/reply.h"
#include "base/log.h"
#include "db/address.h"
#include "syntax/cursor.h"

namespace trailgate {

// What a session keeps from one command to the next.
struct SessionState {
  Connectors connectors;
  // Null when the session serves a remote caller.
  Console* console = nullptr;
  // Only the address: each command connects anew, so an idle shell holds no connection.
  std::optional<DatabaseAddress> login;
  // From EXPORT SNAPSHOT.
  std::unique_ptr<Snapshot> snapshot;
  // From SET EDITOR.
  std::string editor;
  // How many obey files are running, and whether one may run another.
  int obey_depth = 0;
  bool allow_nested = false;
  bool ended = false;
};

// One command while it runs. A command reads all its arguments before it changes anything.
struct Request {
  // What follows the command's name.
  Cursor& arguments;
  SessionState& session;
  Reply& reply;
};

// Throws if there has been no DBLOGIN.
[[nodiscard]] const DatabaseAddress& RequireLogin(const Request& request);

// Throws if the session serves a remote caller.
Console& RequireConsole(const Request& request);

// From SET EDITOR, else $VISUAL, else $EDITOR, else vi.
[[nodiscard]] std::string EditorOf(const SessionState& session);

// Asks `question` at the terminal, and throws unless the answer is yes. With no terminal it throws
// an Error that says to add ! to the command, so call it only when the command has no !.
void RequireConfirmation(const Request& request, std::string_view question);

// Reads a password at the terminal without showing it. Nothing if input is not a terminal.
[[nodiscard]] std::optional<std::string> AskPassword(const Request& request,
                                                     const std::string& prompt);

}  // namespace trailgate
