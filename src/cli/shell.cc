#include "cli/shell.h"

#include <unistd.h>

#include <array>
#include <climits>
#include <ostream>

#include "cli/render.h"

namespace trailgate {
namespace {

std::string HostName() {
  std::array<char, HOST_NAME_MAX + 1> name = {};
  return gethostname(name.data(), name.size()) == 0 ? name.data() : "localhost";
}

}  // namespace

Shell::Shell(Session& session, std::ostream& out, std::ostream& errors)
    : session_(session), out_(out), errors_(errors) {}

bool Shell::RunScript(std::istream& in, const std::string& source) {
  CommandReader reader(in, source);
  while (RunNext(reader)) {
  }
  return all_succeeded_;
}

void Shell::RunInteractively(std::istream& in) {
  CommandReader reader(in, "stdin");
  const std::string host = HostName();
  do {
    out_ << "\nGGSCI (" << host << ") " << commands_run_ + 1 << "> " << std::flush;
  } while (RunNext(reader));
  out_ << '\n';
}

bool Shell::RunNext(CommandReader& reader) {
  const std::optional<CommandText> command = reader.Next();
  if (!command) {
    return false;
  }
  for (const CommandResult& result : session_.Execute(command->text, command->start)) {
    Render(result, out_, errors_);
    ++commands_run_;
    all_succeeded_ = all_succeeded_ && !result.error;
  }
  return !session_.Ended();
}

}  // namespace trailgate
