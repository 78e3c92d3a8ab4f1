#include "admin/session.h"

#include <utility>

#include "admin/command.h"
#include "base/text.h"
#include "syntax/statement.h"

namespace trailgate {
namespace {

class MessageLog : public Log {
 public:
  explicit MessageLog(std::vector<Message>& messages) : messages_(messages) {}

  void Info(std::string_view message) override {
    messages_.push_back({Severity::kInfo, std::string(message)});
  }
  void Warning(std::string_view message) override {
    messages_.push_back({Severity::kWarning, std::string(message)});
  }

 private:
  std::vector<Message>& messages_;
};

}  // namespace

Session::Session(Connectors connectors) : state_{.connectors = std::move(connectors)} {}

std::vector<CommandResult> Session::Execute(std::string_view text, const Location& start) {
  std::vector<CommandResult> results;
  try {
    const Variables variables;
    Lexer lexer(text, start, variables);
    while (!Ended()) {
      std::optional<Cursor> statement = ReadStatement(lexer, Language::kCommands);
      if (!statement) {
        break;
      }
      results.push_back(Run(*statement));
    }
  } catch (const Error& error) {
    // An unreadable DBLOGIN has failed too: what follows must not reach the earlier database.
    if (UpperCase(text).find("DBLOGIN") != std::string::npos) {
      state_.login.reset();
    }
    results.push_back({.error = error});
  }
  return results;
}

CommandResult Session::Run(Cursor& statement) {
  CommandResult result;
  MessageLog reply(result.messages);
  const Location where = statement.Peek().where;
  try {
    const Command& command = TakeCommand(statement);
    command.run({statement, state_, reply});
  } catch (const Error& error) {
    const bool placed = !error.Where().file.empty();
    result.error = placed ? error : Error(error.Code(), error.Cause(), error.Remedy(), where);
  }
  return result;
}

}  // namespace trailgate
