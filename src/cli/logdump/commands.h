#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "cli/logdump/browser.h"
#include "cli/logdump/display.h"
#include "cli/logdump/filter.h"
#include "syntax/cursor.h"

namespace trailgate {

// What logdump keeps from one command to the next.
struct LogdumpState {
  std::ostream& out;
  std::optional<TrailBrowser> browser;
  RecordDisplay display;
  bool shows_file_header = false;
  RecordFilter filter;
  // From LOG TO.
  std::optional<File> log;
  bool ended = false;
};

void RunLogdumpCommand(Cursor& statement, LogdumpState& state);

[[nodiscard]] std::vector<std::string> LogdumpCommandNames();

}  // namespace trailgate
