#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "admin/result.h"

namespace trailgate {

enum class Echo : std::uint8_t { kShown, kHidden };

struct PastCommand {
  std::string text;
  // With its secrets masked.
  std::string shown;
};

// The shell in which a session runs. A session that serves a remote caller has none, and so can
// neither run programs nor name files freely.
class Console {
 public:
  virtual ~Console() = default;

  // Each message as it is made, so that it can be seen while its command waits.
  virtual void Show(const Message& message) = 0;

  // Each command's whole result, before the next command begins.
  virtual void Finish(const CommandResult& result) = 0;

  [[nodiscard]] virtual bool IsTerminal() const = 0;

  // The line that the user types. With no terminal, a yes or no on the script's next line, or
  // nothing. Throws kStopped.
  [[nodiscard]] virtual std::optional<std::string> Ask(const std::string& prompt, Echo echo) = 0;

  // Runs the file's commands in this session. Each has a result of its own.
  virtual void Obey(const std::filesystem::path& file) = 0;

  // The lines that were given before the present one, oldest first.
  [[nodiscard]] virtual const std::vector<PastCommand>& History() const = 0;

  // Has `command` run in place of the present line.
  virtual void Repeat(const PastCommand& command) = 0;

  // Runs `script` with /bin/sh, which gets `argument` as $1. Throws unless it exits with 0.
  virtual void RunSystemShell(const std::string& script, const std::string& argument) = 0;
};

}  // namespace trailgate
