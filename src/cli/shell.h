#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "admin/session.h"
#include "cli/command_reader.h"

namespace trailgate {

struct ShellOptions {
  // One JSON object for each command, in place of text.
  bool json = false;
  // Standard input is a terminal, where questions can be asked.
  bool terminal = false;
};

// Has a session run commands, and shows the results. It goes on after an error.
class Shell final : public Console {
 public:
  Shell(Connectors connectors, ShellOptions options, std::ostream& out, std::ostream& errors);

  // Both return whether every command succeeded. `source` names the input in errors.
  [[nodiscard]] bool RunScript(std::istream& in, const std::string& source);
  bool RunLine(const CommandText& line);

  // Whether EXIT has been given.
  [[nodiscard]] bool Ended() const { return session_.Ended(); }

  [[nodiscard]] std::string Prompt() const;

  void Show(const Message& message) override;
  void Finish(const CommandResult& result) override;
  [[nodiscard]] bool IsTerminal() const override { return options_.terminal; }
  [[nodiscard]] std::optional<std::string> Ask(const std::string& prompt, Echo echo) override;
  void Obey(const std::filesystem::path& file) override;
  [[nodiscard]] const std::vector<PastCommand>& History() const override { return history_; }
  void Repeat(const PastCommand& command) override { repeated_ = command.text; }
  void RunSystemShell(const std::string& script, const std::string& argument) override;

 private:
  // Nothing after EXIT or Ctrl-C.
  [[nodiscard]] std::optional<CommandText> NextLine(CommandReader& reader) const;

  Session session_;
  ShellOptions options_;
  std::ostream& out_;
  std::ostream& errors_;
  // Where the present command came from, unless it was typed.
  CommandReader* script_ = nullptr;
  std::vector<PastCommand> history_;
  std::optional<std::string> repeated_;
  // Ends every open obey file. If each went on, one that obeys itself thrice would never end.
  bool too_deep_ = false;
  std::size_t failures_ = 0;
};

}  // namespace trailgate
