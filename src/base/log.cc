#include "base/log.h"

#include <fmt/core.h>

namespace trailgate {

void WarnOf(const Error& error, std::string_view consequence, Log& log) {
  const std::string place = error.Where().file.empty() ? "" : ToString(error.Where()) + ": ";
  const std::string remedy = error.Remedy().empty() ? "" : "\n  remedy: " + error.Remedy();
  const std::string call = error.Where().expansion ? "\n  " + *error.Where().expansion : "";
  log.Warning(fmt::format("{}: {}{}{}{}", consequence, place, error.Cause(), call, remedy));
}

}  // namespace trailgate
