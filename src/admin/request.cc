#include "admin/request.h"

#include <fmt/core.h>

namespace trailgate {

const DatabaseAddress& RequireLogin(const Request& request) {
  if (!request.session.login) {
    throw Error(ErrorCode::kInvalidInput, "not logged into a database",
                "first run DBLOGIN SOURCEDB postgresql://user@host:port/database");
  }
  return *request.session.login;
}

void WarnOf(const Error& error, std::string_view consequence, Log& reply) {
  const std::string place = error.Where().file.empty() ? "" : ToString(error.Where()) + ": ";
  const std::string remedy = error.Remedy().empty() ? "" : "\n  remedy: " + error.Remedy();
  const std::string call = error.Where().expansion ? "\n  " + *error.Where().expansion : "";
  reply.Warning(fmt::format("{}: {}{}{}{}", consequence, place, error.Cause(), call, remedy));
}

}  // namespace trailgate
