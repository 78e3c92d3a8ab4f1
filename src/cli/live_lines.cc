#include "cli/live_lines.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <ostream>

#include "cli/printable.h"
#include "syntax/variables.h"

namespace trailgate {
namespace {

constexpr std::string_view kUpOneLine = "\x1b[A";
constexpr std::string_view kEraseBelow = "\r\x1b[J";
// A line that wrapped would throw the count of lines off, so the terminal is told to cut it.
constexpr std::string_view kWrapOff = "\x1b[?7l";
constexpr std::string_view kWrapOn = "\x1b[?7h";

std::size_t LinesThatFit() {
  constexpr std::size_t kUsualHeight = 24;
  winsize size = {};
  const bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 1;
  return (known ? size.ws_row : kUsualHeight) - 1;
}

}  // namespace

bool OutputIsTerminal() {
  return isatty(STDOUT_FILENO) != 0 && Variables().Find("TERM") != "dumb";
}

void LiveLines::Draw(const std::vector<std::string>& lines) {
  if (drawn_ == 0 && lines.empty()) {
    return;
  }
  std::string text;
  for (; drawn_ > 0; --drawn_) {
    text += kUpOneLine;
  }
  text += kEraseBelow;
  text += kWrapOff;
  drawn_ = std::min(lines.size(), LinesThatFit());
  for (std::size_t index = lines.size() - drawn_; index < lines.size(); ++index) {
    text += Printable(lines[index]) + '\n';
  }
  out_ << text << kWrapOn << std::flush;
}

}  // namespace trailgate
