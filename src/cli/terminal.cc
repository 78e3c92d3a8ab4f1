#include "cli/terminal.h"

#include <fmt/core.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "base/spawn.h"
#include "base/stop.h"

namespace trailgate {
namespace {

class HiddenTyping {
 public:
  HiddenTyping() {
    tcgetattr(STDIN_FILENO, &before_);
    termios hidden = before_;
    hidden.c_lflag = (hidden.c_lflag & ~tcflag_t{ECHO}) | ECHONL;
    if (tcsetattr(STDIN_FILENO, TCSANOW, &hidden) != 0) {
      throw SystemError("turn off the echo of", "the terminal");
    }
  }
  HiddenTyping(const HiddenTyping&) = delete;
  HiddenTyping& operator=(const HiddenTyping&) = delete;
  ~HiddenTyping() { tcsetattr(STDIN_FILENO, TCSANOW, &before_); }

 private:
  termios before_ = {};
};

}  // namespace

bool InputIsTerminal() {
  return isatty(STDIN_FILENO) != 0;
}

void StopOnCtrlC() {
  StopOnSignals();
  std::signal(SIGTERM, SIG_DFL);
}

std::optional<char> ReadInputByte() {
  while (!WaitUntilReady(STDIN_FILENO, WaitFor::kInput, std::chrono::hours(1))) {
  }
  char byte = 0;
  return read(STDIN_FILENO, &byte, 1) == 1 ? std::optional(byte) : std::nullopt;
}

std::string AskAtTerminal(const std::string& prompt, Echo echo) {
  std::optional<HiddenTyping> hidden;
  if (echo == Echo::kHidden) {
    hidden.emplace();
  }
  std::cerr << prompt << std::flush;
  std::string line;
  for (std::optional<char> byte = ReadInputByte(); byte && *byte != '\n'; byte = ReadInputByte()) {
    line += *byte;
  }
  return line;
}

void RunWithSystemShell(const std::string& script, const std::string& argument, int output_fd) {
  // The child must not eat the commands that follow in a pipe.
  const pid_t child =
      Spawn({"/bin/sh", "-c", script, "sh", argument},
            {.output = output_fd, .keeps_input = InputIsTerminal(), .keeps_descriptors = true});
  int status = 0;
  if (waitpid(child, &status, 0) < 0) {
    throw SystemError("wait for", "/bin/sh");
  }
  if (WIFSIGNALED(status)) {
    throw Error(ErrorCode::kStopped,
                fmt::format("the program was ended by signal {}", WTERMSIG(status)));
  }
  if (WEXITSTATUS(status) != 0) {
    throw Error(ErrorCode::kIo,
                fmt::format("the program ended with status {}", WEXITSTATUS(status)));
  }
}

}  // namespace trailgate
