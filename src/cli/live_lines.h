#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <vector>

namespace trailgate {

// Whether standard output is a terminal that can redraw lines.
[[nodiscard]] bool OutputIsTerminal();

// Lines at the bottom of a terminal that are drawn again and again.
class LiveLines {
 public:
  explicit LiveLines(std::ostream& out) : out_(out) {}

  // In place of the last ones, and cut to the terminal's size.
  void Draw(const std::vector<std::string>& lines);

  // Before anything else is written.
  void Erase() { Draw({}); }

 private:
  std::ostream& out_;
  std::size_t drawn_ = 0;
};

}  // namespace trailgate
