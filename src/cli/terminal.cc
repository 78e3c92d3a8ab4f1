#include "cli/terminal.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <iostream>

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

pid_t SpawnSystemShell(std::string script, std::string argument, int output_fd) {
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output_fd, STDOUT_FILENO);
  if (!InputIsTerminal()) {
    // The child must not eat the commands that follow in a pipe.
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  std::string name = "sh";
  std::string option = "-c";
  const std::array<char*, 6> words = {name.data(), option.data(), script.data(), name.data(),
                                      argument.data()};
  pid_t child = 0;
  const int failure = posix_spawn(&child, "/bin/sh", &files, &attributes, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (failure != 0) {
    errno = failure;
    throw SystemError("run", "/bin/sh");
  }
  return child;
}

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
  const pid_t child = SpawnSystemShell(script, argument, output_fd);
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
