#include "admin/group_database.h"

#include <fmt/core.h>

#include "base/file.h"
#include "home/settings_of_group.h"
#include "params/load.h"

namespace trailgate {

GroupDatabase::GroupDatabase(const Request& request, const Group& group) : request_(request) {
  const std::optional<DatabaseAddress>& login = request.session.login;
  if (!PathExists(group.parameter_file)) {
    if (!login) {
      throw Error(ErrorCode::kNotFound,
                  fmt::format("there is no {} and no DBLOGIN to name the database of {}",
                              group.parameter_file.native(), group.name),
                  "write that file, or first run DBLOGIN");
    }
    address_ = *login;
    return;
  }
  try {
    UseParameterFile(group);
  } catch (const Error& error) {
    if (!login) {
      throw;
    }
    environment_.reset();
    address_ = *login;
    WarnOf(error,
           fmt::format("using the DBLOGIN to {} in place of {}", Describe(address_),
                       group.parameter_file.native()),
           request.reply);
  }
}

void GroupDatabase::UseParameterFile(const Group& group) {
  const GroupSettings settings = LoadSettingsOf(group);
  settings_ = settings;
  environment_.emplace(settings.environment);
  address_ = RequireDatabase(settings);
  request_.session.connectors.check_login(address_);
}

std::unique_ptr<CaptureSetup> GroupDatabase::OpenCaptureSetup() const {
  return request_.session.connectors.open_capture_setup(address_, request_.reply);
}

std::unique_ptr<Target> GroupDatabase::OpenTarget() const {
  return request_.session.connectors.open_target(address_);
}

}  // namespace trailgate
