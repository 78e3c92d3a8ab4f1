#include "cli/interactive_shell.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>

#include <iostream>

#include "admin/command_text.h"
#include "base/file.h"
#include "cli/completion.h"
#include "cli/line_editor.h"
#include "syntax/lexer.h"

namespace trailgate {
namespace {

// Appended to after each command, so that several shells can share it.
constexpr const char* kHistoryFile = ".ggsci_history";
constexpr std::ptrdiff_t kLinesKept = 1000;

std::vector<std::string> LoadHistory() {
  if (!PathExists(kHistoryFile)) {
    return {};
  }
  std::vector<std::string> lines =
      absl::StrSplit(ReadWholeFile(kHistoryFile, kMaxTextBytes), '\n', absl::SkipEmpty());
  if (std::ssize(lines) > 2 * kLinesKept) {
    lines.erase(lines.begin(), lines.end() - kLinesKept);
    ReplaceFileDurably(kHistoryFile, absl::StrJoin(lines, "\n") + '\n');
  }
  return lines;
}

class Dialogue {
 public:
  explicit Dialogue(Shell& shell) : shell_(shell), editor_(CompleteCommand) {
    WithHistoryFile([&] {
      for (const std::string& line : LoadHistory()) {
        editor_.Remember(line);
      }
    });
  }

  // Returns false at the end of input.
  bool RunNext() {
    std::cout << '\n' << std::flush;
    std::string text;
    std::optional<std::string> line;
    do {
      line = editor_.Read(text.empty() ? shell_.Prompt() : "> ");
      if (!line) {
        return false;
      }
      if (line->empty()) {
        return true;
      }
      text += *line;
    } while (!SystemCommandOf(text) && MayContinue(*line));

    const std::size_t earlier = shell_.History().size();
    const bool succeeded = shell_.RunLine({text, {"stdin", static_cast<int>(earlier) + 1, 1}});
    if (shell_.History().size() > earlier) {
      Remember(shell_.History().back(), succeeded);
    }
    return true;
  }

 private:
  // A line that failed may be a mistyped password, and SHELL's may hold another program's.
  void Remember(const PastCommand& command, bool succeeded) {
    if (command.shown != command.text) {
      return;
    }
    editor_.Remember(command.text);
    if (succeeded && !SystemCommandOf(command.text)) {
      WithHistoryFile(
          [&] { File(kHistoryFile, O_WRONLY | O_CREAT | O_APPEND).Write(command.text + '\n'); });
    }
  }

  void WithHistoryFile(const auto& use) {
    try {
      if (keeps_history_) {
        use();
      }
    } catch (const Error& error) {
      keeps_history_ = false;
      std::cerr << "warning: history is not kept: " << error.Cause() << '\n';
    }
  }

  Shell& shell_;
  LineEditor editor_;
  bool keeps_history_ = true;
};

}  // namespace

void RunInteractively(Shell& shell) {
  Dialogue dialogue(shell);
  while (!shell.Ended() && dialogue.RunNext()) {
  }
}

}  // namespace trailgate
