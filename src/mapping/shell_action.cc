#include "mapping/shell_action.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <csignal>
#include <cstdlib>
#include <vector>

#include "base/file.h"
#include "base/spawn.h"
#include "base/stop.h"
#include "base/text.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostOutputBytesLogged = 4096;
constexpr Milliseconds kLongestExitPoll{100};

std::string VariableName(std::size_t index) {
  return fmt::format("TRAILGATE_VAR_{}", index + 1);
}

// Follows a command's quoting, which starts afresh inside $(...) and `...`.
class QuoteTracker {
 public:
  [[nodiscard]] char Innermost() const { return open_.empty() ? '\0' : open_.back(); }

  // Returns how many characters of `rest` it has taken.
  std::size_t Take(std::string_view rest) {
    const char next = rest.front();
    const char inside = Innermost();
    if (next == inside) {
      open_.pop_back();
    } else if (inside == '\'') {
      return 1;
    } else if (next == '\\') {
      return std::min<std::size_t>(2, rest.size());
    } else if (rest.starts_with("$(") || (next == '(' && inside == ')')) {
      open_.push_back(')');
      return next == '$' ? 2 : 1;
    } else if (next == '`' || next == '"' || (next == '\'' && inside != '"')) {
      open_.push_back(next);
    }
    return 1;
  }

 private:
  std::string open_;
};

// The name in a leading $name or ${name}, and the length of all that.
std::pair<std::string_view, std::size_t> LeadingVariable(std::string_view rest) {
  if (rest.starts_with("${") && rest.find('}') != std::string_view::npos) {
    return {rest.substr(2, rest.find('}') - 2), rest.find('}') + 1};
  }
  std::size_t end = 1;
  while (rest.front() == '$' && end < rest.size() &&
         (std::isalnum(static_cast<unsigned char>(rest[end])) != 0 || rest[end] == '_')) {
    ++end;
  }
  return {rest.substr(1, end - 1), end};
}

int WaitForExit(pid_t child) {
  int status = 0;
  try {
    for (Milliseconds pause{1}; waitpid(child, &status, WNOHANG) == 0;
         pause = std::min(2 * pause, kLongestExitPoll)) {
      Sleep(pause);
    }
  } catch (const Error&) {
    kill(-child, SIGTERM);
    throw;
  }
  return status;
}

// On one line, since it may repeat a row's values.
std::string ReadOutput(int output) {
  std::string text(kMostOutputBytesLogged, '\0');
  text.resize(std::max<ssize_t>(0, pread(output, text.data(), text.size(), 0)));
  text = OnOneLine(std::move(text));
  text.erase(text.find_last_not_of(' ') + 1);
  return text;
}

}  // namespace

std::string ShellText(const EventActions::Shell& shell) {
  std::string text;
  QuoteTracker quotes;
  for (std::string_view rest = shell.command; !rest.empty();) {
    const std::pair<std::string_view, std::size_t> leading = LeadingVariable(rest);
    const auto variable = std::ranges::find_if(shell.variables, [&](const auto& candidate) {
      // $PATH stays the environment's, even beside a VAR $path.
      return candidate.name == leading.first ||
             (EqualsIgnoreCase(candidate.name, leading.first) &&
              std::getenv(std::string(leading.first).c_str()) == nullptr);
    });
    if (variable == shell.variables.end()) {
      const std::size_t taken = quotes.Take(rest);
      text += rest.substr(0, taken);
      rest.remove_prefix(taken);
      continue;
    }
    const std::string use = "${" + VariableName(variable - shell.variables.begin()) + "}";
    if (quotes.Innermost() == '"') {
      text += use;
    } else {
      text += quotes.Innermost() == '\'' ? "'\"" + use + "\"'" : '"' + use + '"';
    }
    rest.remove_prefix(leading.second);
  }
  return text;
}

void RunShellAction(const EventActions::Shell& shell, std::span<const std::string> values,
                    const Location& where, Log& log) {
  std::vector<std::string> variables;
  variables.reserve(values.size());
  for (const std::string& value : values) {
    variables.push_back(VariableName(variables.size()) + "=" + value);
  }
  // Unlike a pipe, this neither fills up nor breaks under a job that is left in the background.
  const Descriptor output(memfd_create("shell output", MFD_CLOEXEC));
  const std::string name = fmt::format("The SHELL command at {}", ToString(where));
  pid_t child = 0;
  try {
    child = Spawn({"/bin/sh", "-c", ShellText(shell)}, {.output = output.Get(),
                                                        .joins_errors = true,
                                                        .leads_process_group = true,
                                                        .variables = std::move(variables)});
  } catch (const Error& error) {
    log.Warning(fmt::format("{} could not start: {}.", name, error.Cause()));
    return;
  }
  const int status = WaitForExit(child);
  if (const std::string text = ReadOutput(output.Get()); !text.empty()) {
    log.Info(fmt::format("{} wrote: {}", name, text));
  }
  if (WIFSIGNALED(status)) {
    log.Warning(fmt::format("{} was ended by signal {}.", name, WTERMSIG(status)));
  } else if (WEXITSTATUS(status) != 0) {
    log.Warning(fmt::format("{} exited with status {}.", name, WEXITSTATUS(status)));
  }
}

}  // namespace trailgate
