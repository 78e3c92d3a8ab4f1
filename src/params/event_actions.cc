#include "params/event_actions.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "params/options.h"
#include "syntax/characters.h"

namespace trailgate {
namespace {

using Ending = EventActions::Ending;
using Skip = EventActions::Skip;

constexpr std::string_view kActionNames =
    "STOP FORCESTOP ABORT SUSPEND IGNORE DISCARD LOG REPORT ROLLOVER SHELL TRACE CHECKPOINT SYNC";

Error Clash(std::string_view one, std::string_view other, const Location& where) {
  return {ErrorCode::kInvalidInput, fmt::format("{} cannot be combined with {}", one, other),
          "remove one of the two", where};
}

EventActions::Shell::Variable ParseShellVariable(Cursor& statement, Draft& draft) {
  const std::string remedy = "write VAR $name = expression, with letters, digits and _ in the name";
  statement.Accept("VAR");
  const Token& word = statement.Peek();
  const std::string name = word.text.substr(word.text.starts_with('$') ? 1 : 0);
  if (word.kind != TokenKind::kWord || name.empty() ||
      !std::ranges::all_of(name, IsVariableCharacter)) {
    throw statement.Unexpected("a variable's name", remedy);
  }
  statement.Take();
  statement.ExpectSymbol('=', remedy);
  return {name, ParseChecked(statement, draft)};
}

EventActions::Shell ParseShell(Cursor& statement, Draft& draft) {
  const bool bracketed = statement.AcceptSymbol('(');
  EventActions::Shell shell{.command = statement.TakeJoined("a command in quotes").text};
  std::set<std::string> names;
  while (bracketed && !AcceptClosingBracket(statement)) {
    const Location where = statement.Peek().where;
    shell.variables.push_back(ParseShellVariable(statement, draft));
    if (const std::string& name = shell.variables.back().name; !names.insert(name).second) {
      throw Error(ErrorCode::kInvalidInput, fmt::format("${} is given a value twice", name),
                  "remove one of the two", where);
    }
  }
  return shell;
}

EventActions::Trace ParseTrace(Cursor& statement) {
  EventActions::Trace trace{.file = statement.TakeJoined("a file's path").text};
  while (true) {
    if (AcceptOneOf(statement, "TRANSACTION TRANS")) {
      trace.one_transaction = true;
    } else if (IsOneOf(statement.Peek(), "PURGE APPEND")) {
      trace.purge = IsKeyword(statement.Take(), "PURGE");
    } else {
      return trace;
    }
  }
}

// After IGNORE.
Skip ParseIgnored(Cursor& statement) {
  if (!AcceptOneOf(statement, "TRANSACTION TRANS")) {
    statement.Accept("RECORD");
    return Skip::kRecord;
  }
  return AcceptOneOf(statement, "INCLUDEVENT INCLUDEEVENT") ? Skip::kRestOfTransaction
                                                            : Skip::kTransaction;
}

class EventParser {
 public:
  EventParser(Cursor& statement, Draft& draft) : statement_(statement), draft_(draft) {}

  EventActions Parse() {
    actions_.where = statement_.Peek().where;
    statement_.ExpectSymbol('(', "put the actions in brackets: EVENTACTIONS (LOG, STOP)");
    do {
      if (!AcceptEnding() && !AcceptSkip() && !AcceptCheckpoint() && !AcceptOutput()) {
        throw statement_.UnknownOption(SplitKeywords(kActionNames));
      }
    } while (!AcceptClosingBracket(statement_));
    const bool ends_at_once =
        actions_.ending == Ending::kForceStop || actions_.ending == Ending::kAbort;
    if (ends_at_once && actions_.checkpoint_after) {
      throw Clash(ending_name_, "CHECKPOINT AFTER or BOTH", actions_.where);
    }
    if (actions_.ending == Ending::kForceStop && syncs_) {
      throw Clash(ending_name_, "SYNC", actions_.where);
    }
    return std::move(actions_);
  }

 private:
  bool AcceptEnding() {
    if (statement_.Accept("SUSPEND")) {
      actions_.suspend = true;
      return true;
    }
    const Token& word = statement_.Peek();
    const std::optional<Ending> ending = AcceptChoice<Ending>(
        statement_,
        {{"STOP", Ending::kStop}, {"FORCESTOP", Ending::kForceStop}, {"ABORT", Ending::kAbort}});
    if (!ending) {
      return false;
    }
    if (actions_.ending != Ending::kNone && actions_.ending != *ending) {
      throw Clash(UpperCase(word.text), ending_name_, word.where);
    }
    actions_.ending = *ending;
    ending_name_ = UpperCase(word.text);
    return true;
  }

  bool AcceptSkip() {
    const Token& word = statement_.Peek();
    if (!AcceptOneOf(statement_, "IGNORE DISCARD")) {
      return false;
    }
    actions_.discard = actions_.discard || IsKeyword(word, "DISCARD");
    const Skip skip = IsKeyword(word, "IGNORE") ? ParseIgnored(statement_) : Skip::kRecord;
    const auto [narrower, wider] = std::minmax({skip, actions_.skip});
    // Each record of an ignored transaction is ignored anyway.
    const bool is_implied = narrower == Skip::kRecord && wider != Skip::kRestOfTransaction;
    if (narrower != Skip::kNone && narrower != wider && !is_implied) {
      throw Error(ErrorCode::kInvalidInput,
                  "INCLUDEVENT cannot be combined with DISCARD or another IGNORE",
                  "remove one of the two; LOG records the event", word.where);
    }
    actions_.skip = wider;
    return true;
  }

  bool AcceptCheckpoint() {
    if (statement_.Accept("SYNC")) {
      syncs_ = actions_.checkpoint_before = true;
    } else if (!AcceptOneOf(statement_, "CHECKPOINT CP")) {
      return false;
    } else if (statement_.Accept("AFTER")) {
      actions_.checkpoint_after = true;
    } else if (statement_.Accept("BOTH")) {
      actions_.checkpoint_before = actions_.checkpoint_after = true;
    } else {
      statement_.Accept("BEFORE");
      actions_.checkpoint_before = true;
    }
    return true;
  }

  bool AcceptOutput() {
    using LogLevel = EventActions::LogLevel;
    const Location where = statement_.Peek().where;
    if (statement_.Accept("LOG")) {
      actions_.log = AcceptChoice<LogLevel>(
                         statement_, {{"INFO", LogLevel::kInfo}, {"WARNING", LogLevel::kWarning}})
                         .value_or(LogLevel::kInfo);
    } else if (statement_.Accept("REPORT")) {
      actions_.report = true;
    } else if (statement_.Accept("ROLLOVER")) {
      if (draft_.kinds == kReplicatFile) {
        throw Error(ErrorCode::kInvalidInput, "ROLLOVER has no meaning in a Replicat",
                    "move it to the Extract that writes the trail", where);
      }
      actions_.rollover = true;
    } else if (statement_.Accept("SHELL")) {
      actions_.shells.push_back(ParseShell(statement_, draft_));
    } else if (AcceptOneOf(statement_, "TRACE TRACE2")) {
      if (actions_.trace) {
        throw Clash("TRACE", "another TRACE", where);
      }
      actions_.trace = ParseTrace(statement_);
    } else {
      return false;
    }
    return true;
  }

  Cursor& statement_;
  Draft& draft_;
  EventActions actions_;
  std::string ending_name_;
  bool syncs_ = false;
};

}  // namespace

EventActions ParseEventActions(Cursor& statement, Draft& draft) {
  return EventParser(statement, draft).Parse();
}

}  // namespace trailgate
