#include "cli/render.h"

#include <fmt/core.h>

#include <ostream>
#include <sstream>

#include "cli/counted.h"
#include "cli/printable.h"
#include "cli/renderer.h"

namespace trailgate {
namespace {

// Names, values and a database's errors may hold anything. Each write is flushed, so that the two
// streams keep their order when they share a file.
void WriteSafely(std::string_view lines, std::ostream& out) {
  out << Printable(lines, "\n\t") << std::flush;
}

std::string VerdictOf(const CheckResult& result) {
  if (!result.errors.empty()) {
    return Counted(result.errors.size(), "error");
  }
  return result.unbuilt.empty()
             ? "well formed"
             : "well formed, but it will not start while it uses what is not built";
}

}  // namespace

void Render(const Message& message, std::ostream& out, std::ostream& errors) {
  if (message.data) {
    std::ostringstream lines;
    RenderView(message.view, *message.data, lines);
    WriteSafely(lines.view(), out);
  } else if (message.severity == Severity::kWarning) {
    WriteSafely("warning: " + message.text + '\n', errors);
  } else {
    WriteSafely(message.text + '\n', out);
  }
}

void Render(const Error& error, std::ostream& errors) {
  WriteSafely(std::string(error.what()) + '\n', errors);
}

void Render(const CheckResult& result, std::ostream& out, std::ostream& errors) {
  for (const std::string& note : result.notes) {
    WriteSafely(note + '\n', out);
  }
  for (const Error& unbuilt : result.unbuilt) {
    const Location& where = unbuilt.Where();
    WriteSafely(fmt::format("{}: not built: {}\n", ToString(where), unbuilt.Cause()), out);
    if (where.expansion) {
      WriteSafely(fmt::format("  {}\n", *where.expansion), out);
    }
  }
  for (const std::string& line : result.mappings) {
    WriteSafely(line + '\n', out);
  }
  for (const Error& error : result.errors) {
    Render(error, errors);
  }
  WriteSafely(fmt::format("{}: {}\n", result.file.native(), VerdictOf(result)), out);
}

}  // namespace trailgate
