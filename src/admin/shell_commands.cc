#include "admin/shell_commands.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "admin/command_text.h"
#include "base/text.h"

namespace trailgate {
namespace {

void Obey(const Request& request) {
  const std::filesystem::path file = request.arguments.TakeValue("the file's path").text;
  request.arguments.ExpectEnd();
  SessionState& session = request.session;
  if (session.obey_depth > 0 && !session.allow_nested) {
    throw Error(ErrorCode::kInvalidInput, "this OBEY is itself in an obey file",
                "put ALLOWNESTED before it");
  }
  Console& console = RequireConsole(request);
  ++session.obey_depth;
  const absl::Cleanup leave = [&] { --session.obey_depth; };
  console.Obey(file);
}

template <bool Allowed>
void AllowNested(const Request& request) {
  request.arguments.ExpectEnd();
  request.session.allow_nested = Allowed;
}

void RunInSystemShell(const Request& request) {
  Cursor& arguments = request.arguments;
  if (!IsQuoted(arguments.Peek()) || arguments.Peek(1).kind != TokenKind::kEndOfText) {
    throw Error(ErrorCode::kInvalidInput, "SHELL needs a command, and a line of its own",
                "write it like SHELL ls dirdat");
  }
  RequireConsole(request).RunSystemShell(arguments.Take().text, "");
}

void ListHistory(const Request& request) {
  const std::vector<PastCommand>& history = RequireConsole(request).History();
  std::size_t count = history.size();
  if (!request.arguments.AtEnd() && !request.arguments.Accept("ALL")) {
    count = std::min(count, request.arguments.TakeNumber("a number of commands", 1, UINT32_MAX));
  }
  request.arguments.ExpectEnd();
  nlohmann::json listed = nlohmann::json::array();
  for (std::size_t index = history.size() - count; index < history.size(); ++index) {
    listed.push_back({{"number", index + 1}, {"text", history[index].shown}});
  }
  request.reply.Show("history", listed);
}

const PastCommand& ChoosePastCommand(Cursor& arguments, const std::vector<PastCommand>& history) {
  if (arguments.AtEnd()) {
    return history.back();
  }
  if (arguments.AcceptSymbol('-')) {
    return history[history.size() - arguments.TakeNumber("how far back", 1, history.size())];
  }
  if (arguments.Peek().text.find_first_not_of("0123456789") == std::string::npos) {
    return history[arguments.TakeNumber("a command's number", 1, history.size()) - 1];
  }
  std::string start;
  while (!arguments.AtEnd()) {
    start += (start.empty() ? "" : " ") + UpperCase(TakeUnbrokenText(arguments, "a word"));
  }
  const auto found = std::ranges::find_if(
      history.rbegin(), history.rend(),
      [&](const PastCommand& past) { return UpperCase(past.shown).starts_with(start); });
  if (found == history.rend()) {
    throw Error(ErrorCode::kNotFound, "no earlier command starts like that", "HISTORY lists them");
  }
  return *found;
}

void RepeatCommand(const Request& request) {
  Console& console = RequireConsole(request);
  if (request.session.obey_depth > 0 || console.History().empty()) {
    throw Error(ErrorCode::kNotFound, "there is no earlier command to repeat here",
                "write the command out");
  }
  const PastCommand& command = ChoosePastCommand(request.arguments, console.History());
  request.arguments.ExpectEnd();
  request.reply.Info(command.shown);
  console.Repeat(command);
}

void Exit(const Request& request) {
  request.arguments.ExpectEnd();
  request.session.ended = true;
}

}  // namespace

std::span<const Command> ShellCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"OBEY", "file", "Run the commands in a file", Obey, Effect::kReads},
      {"ALLOWNESTED", "", "Let obey files run others", AllowNested<true>, Effect::kReads},
      {"NOALLOWNESTED", "", "Refuse OBEY in an obey file", AllowNested<false>, Effect::kReads},
      {"SHELL", "command", "Run the rest of the line with /bin/sh", RunInSystemShell},
      {"SH", "command", "Run the rest of the line with /bin/sh", RunInSystemShell},
      {"HISTORY", "[n]", "List this session's commands, or its last n", ListHistory,
       Effect::kReads},
      {"!", "[n | -n | text]", "Repeat the last command, or one by its number or its start",
       RepeatCommand, Effect::kReads},
      {"EXIT", "", "Leave the shell", Exit, Effect::kReads},
      {"QUIT", "", "Leave the shell", Exit, Effect::kReads},
  });
  return kCommands;
}

}  // namespace trailgate
