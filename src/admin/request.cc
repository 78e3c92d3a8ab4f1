#include "admin/request.h"

#include <fmt/core.h>

#include "base/text.h"
#include "syntax/variables.h"

namespace trailgate {

const DatabaseAddress& RequireLogin(const Request& request) {
  if (!request.session.login) {
    throw Error(ErrorCode::kInvalidInput, "not logged into a database",
                "first run DBLOGIN SOURCEDB postgresql://user@host:port/database");
  }
  return *request.session.login;
}

Console& RequireConsole(const Request& request) {
  if (request.session.console == nullptr) {
    throw Error(ErrorCode::kPermissionDenied, "only the shell on the home's own host may do this",
                "run trailgate there");
  }
  return *request.session.console;
}

std::string EditorOf(const SessionState& session) {
  std::string editor = session.editor;
  for (const char* const variable : {"VISUAL", "EDITOR"}) {
    if (editor.empty()) {
      editor = Variables().Find(variable).value_or("");
    }
  }
  return editor.empty() ? "vi" : editor;
}

void RequireConfirmation(const Request& request, std::string_view question) {
  Console* const console = request.session.console;
  const std::optional<std::string> answer =
      console != nullptr ? console->Ask(fmt::format("{} (y/n) ", question), Echo::kShown)
                         : std::nullopt;
  if (!answer) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("there is no terminal to ask: {}", question),
                "add ! to the command to confirm it");
  }
  if (!EqualsIgnoreCase(*answer, "y") && !EqualsIgnoreCase(*answer, "yes")) {
    throw Error(ErrorCode::kInvalidInput, "not confirmed, so nothing was done");
  }
}

std::optional<std::string> AskPassword(const Request& request, const std::string& prompt) {
  Console* const console = request.session.console;
  return console != nullptr ? console->Ask(prompt, Echo::kHidden) : std::nullopt;
}

}  // namespace trailgate
