#include "cli/render.h"

#include <ostream>

#include "cli/printable.h"
#include "cli/renderer.h"

namespace trailgate {

// Each line is flushed, so that the two streams keep their order when they share a file.
void Render(const Message& message, std::ostream& out, std::ostream& errors) {
  if (message.data) {
    RenderView(message.view, *message.data, out);
    out << std::flush;
  } else if (message.severity == Severity::kWarning) {
    errors << "warning: " << Printable(message.text, "\n\t") << '\n' << std::flush;
  } else {
    out << Printable(message.text, "\n\t") << '\n' << std::flush;
  }
}

void Render(const Error& error, std::ostream& errors) {
  errors << Printable(error.what(), "\n\t") << '\n' << std::flush;
}

void Render(const CheckResult& result, std::ostream& out, std::ostream& errors) {
  for (const std::string& note : result.notes) {
    out << note << '\n';
  }
  for (const Error& unbuilt : result.unbuilt) {
    const Location& where = unbuilt.Where();
    out << ToString(where) << ": not built: " << unbuilt.Cause() << '\n';
    if (where.expansion) {
      out << "  " << *where.expansion << '\n';
    }
  }
  for (const std::string& line : result.mappings) {
    out << line << '\n';
  }
  out << std::flush;
  for (const Error& error : result.errors) {
    Render(error, errors);
  }

  out << result.file.native() << ": ";
  if (!result.errors.empty()) {
    out << result.errors.size() << (result.errors.size() == 1 ? " error" : " errors");
  } else if (!result.unbuilt.empty()) {
    out << "well formed, but it will not start while it uses what is not built";
  } else {
    out << "well formed";
  }
  out << '\n' << std::flush;
}

}  // namespace trailgate
