#include "cli/line_editor.h"

#include <histedit.h>

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <cwchar>
#include <iostream>
#include <utility>

#include "base/error.h"
#include "base/stop.h"
#include "base/text.h"
#include "cli/terminal.h"

namespace trailgate {
namespace {

constexpr int kLinesRecalled = 1000;

// libedit's own reader would miss a Ctrl-C that came just before it began to wait.
int ReadCharacter(EditLine* /*editor*/, wchar_t* character) {
  try {
    std::mbstate_t state = {};
    while (const std::optional<char> byte = ReadInputByte()) {
      const auto length = static_cast<int>(std::mbrtowc(character, &*byte, 1, &state));
      if (length >= 0) {
        return 1;
      }
      if (length == -1) {
        state = {};
      }
    }
    return 0;
  } catch (const Error&) {
    return -1;
  }
}

std::string CommonStart(const std::vector<std::string>& words) {
  std::string common = words.front();
  for (const std::string& word : words) {
    common.erase(std::ranges::mismatch(common, word).in1, common.end());
  }
  return common;
}

const char* NameForEditrc() {
  // Commands are UTF-8 whatever the locale, and in another libedit would drop their letters.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  return "trailgate";
}

}  // namespace

LineEditor::LineEditor(Completer completer)
    : completer_(std::move(completer)),
      editor_(el_init(NameForEditrc(), stdin, stdout, stderr)),
      history_(history_init()) {
  HistEvent event;
  history(history_, &event, H_SETSIZE, kLinesRecalled);
  history(history_, &event, H_SETUNIQUE, 1);
  el_set(editor_, EL_CLIENTDATA, this);
  el_set(editor_, EL_EDITOR, "emacs");
  el_set(editor_, EL_HIST, history, history_);
  el_set(editor_, EL_PROMPT, Prompt);
  el_set(editor_, EL_GETCFN, ReadCharacter);
  el_set(editor_, EL_ADDFN, "complete", "Complete a word", Complete);
  el_set(editor_, EL_BIND, "^I", "complete", nullptr);
  el_set(editor_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor_, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor_, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  el_source(editor_, nullptr);
}

LineEditor::~LineEditor() {
  el_end(editor_);
  history_end(history_);
}

std::optional<std::string> LineEditor::Read(std::string prompt) {
  ForgetStopRequest();
  prompt_ = std::move(prompt);
  el_resize(editor_);
  // Before the prompt shows, so that what is typed at once is not echoed twice.
  el_set(editor_, EL_PREP_TERM, 1);
  int length = 0;
  const char* const line = el_gets(editor_, &length);
  el_set(editor_, EL_PREP_TERM, 0);
  if (line == nullptr || StopRequested()) {
    std::cout << '\n' << std::flush;
    return StopRequested() ? std::optional<std::string>("") : std::nullopt;
  }
  return line;
}

void LineEditor::Remember(const std::string& line) {
  HistEvent event;
  history(history_, &event, H_ENTER, line.c_str());
}

LineEditor& LineEditor::Of(EditLine* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return *static_cast<LineEditor*>(self);
}

char* LineEditor::Prompt(EditLine* editor) {
  return Of(editor).prompt_.data();
}

unsigned char LineEditor::Complete(EditLine* editor, int /*key*/) {
  const LineInfo* const info = el_line(editor);
  const std::string line(info->buffer, info->cursor);
  const std::size_t start = line.find_last_of(" ,;") + 1;
  const std::string typed = line.substr(start);
  std::vector<std::string> words = Of(editor).completer_(line.substr(0, start));
  std::erase_if(words,
                [&](const std::string& word) { return !word.starts_with(UpperCase(typed)); });
  if (words.empty()) {
    return CC_ERROR;
  }
  const std::string rest = CommonStart(words).substr(typed.size()) + (words.size() == 1 ? " " : "");
  if (!rest.empty()) {
    el_insertstr(editor, (typed == UpperCase(typed) ? rest : LowerCase(rest)).c_str());
    return CC_REFRESH;
  }
  std::cout << '\n';
  for (const std::string& word : words) {
    std::cout << word << "  ";
  }
  std::cout << '\n' << std::flush;
  return CC_REDISPLAY;
}

}  // namespace trailgate
