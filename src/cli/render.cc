#include "cli/render.h"

#include <ostream>

namespace trailgate {

// Each line is flushed, so that the two streams keep their order when they share a file.
void Render(const CommandResult& result, std::ostream& out, std::ostream& errors) {
  for (const Message& message : result.messages) {
    if (message.severity == Severity::kWarning) {
      errors << "warning: " << message.text << '\n' << std::flush;
    } else {
      out << message.text << '\n' << std::flush;
    }
  }
  if (result.error) {
    errors << result.error->what() << '\n' << std::flush;
  }
}

}  // namespace trailgate
