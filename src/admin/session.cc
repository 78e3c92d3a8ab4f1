#include "admin/session.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <utility>

#include "admin/command.h"
#include "admin/command_text.h"
#include "base/stop.h"
#include "base/text.h"
#include "home/event_log.h"
#include "syntax/statement.h"

namespace trailgate {

Session::Session(Connectors connectors, Console* console)
    : state_{.connectors = std::move(connectors), .console = console} {}

std::vector<CommandResult> Session::Execute(std::string_view text, const Location& start) {
  std::vector<CommandResult> results;
  if (const std::optional<std::string_view> script = SystemCommandOf(text)) {
    Cursor statement({{TokenKind::kWord, "SHELL", start},
                      {TokenKind::kSingleQuoted, std::string(*script), start}},
                     start);
    // Other programs' passwords cannot be recognised, so the log gets none of the line.
    Finish(Run(statement, "SHELL"), results);
    return results;
  }
  try {
    const Variables variables;
    Lexer lexer(text, start, variables);
    while (!Ended() && !StopRequested()) {
      std::optional<Cursor> statement = ReadStatement(lexer, Language::kCommands);
      if (!statement) {
        break;
      }
      Finish(Run(*statement, lexer.TakeListing()), results);
    }
  } catch (const Error& error) {
    // An unreadable DBLOGIN has failed too: what follows must not reach the earlier database.
    if (UpperCase(text).find("DBLOGIN") != std::string::npos) {
      state_.login.reset();
    }
    Finish({.error = error}, results);
  }
  return results;
}

CommandResult Session::ExecuteFor(std::string_view caller, const std::vector<std::string>& words) {
  std::vector<Token> tokens;
  tokens.reserve(words.size());
  for (const std::string& word : words) {
    tokens.push_back({TokenKind::kWord, word});
  }
  Cursor statement(std::move(tokens), {});
  return Run(statement, absl::StrJoin(words, " "), caller);
}

CommandResult Session::Run(Cursor& statement, std::string_view text, std::string_view caller) {
  CommandResult result;
  Reply reply(result.messages, [console = state_.console](const Message& message) {
    if (console != nullptr) {
      console->Show(message);
    }
  });
  const Location where = statement.Peek().where;
  Effect effect = Effect::kReads;
  try {
    const Command& command = TakeCommand(statement);
    effect = command.effect;
    result.command = command.name;
    command.run({statement, state_, reply});
  } catch (const Error& error) {
    result.error = error.AtIfUnplaced(where);
  }
  // A typed command that failed may be so mistyped that its password would not be masked.
  if (effect == Effect::kChanges) {
    std::string logged = result.error && caller.empty() ? result.command : std::string(text);
    logged += result.error ? " (failed)" : "";
    LogCommand(caller.empty() ? logged : fmt::format("{}, by {}", logged, caller));
  }
  return result;
}

void Session::Finish(CommandResult result, std::vector<CommandResult>& results) const {
  if (state_.console != nullptr) {
    state_.console->Finish(result);
  }
  results.push_back(std::move(result));
}

}  // namespace trailgate
