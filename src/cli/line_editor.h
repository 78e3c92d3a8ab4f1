#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct editline;
struct history;

namespace trailgate {

// Reads lines from the terminal, with editing, history and completion.
class LineEditor {
 public:
  // Given the line up to the word under the cursor, returns what that word could be.
  using Completer = std::function<std::vector<std::string>(std::string_view before)>;

  explicit LineEditor(Completer completer);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  // With its line end. Empty after Ctrl-C, and nothing after Ctrl-D.
  [[nodiscard]] std::optional<std::string> Read(std::string prompt);

  // Lets the arrow keys recall it.
  void Remember(const std::string& line);

 private:
  [[nodiscard]] static LineEditor& Of(editline* editor);
  [[nodiscard]] static char* Prompt(editline* editor);
  [[nodiscard]] static unsigned char Complete(editline* editor, int key);

  Completer completer_;
  std::string prompt_;
  editline* editor_;
  struct history* history_;
};

}  // namespace trailgate
