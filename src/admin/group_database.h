#pragma once

#include <memory>
#include <optional>

#include "admin/request.h"
#include "home/group.h"
#include "params/scoped_environment.h"
#include "params/settings.h"

namespace trailgate {

// The database that a command about a group acts on: the one in the group's parameter file, whose
// SETENV holds while this object lives; failing that, the session's DBLOGIN.
class GroupDatabase {
 public:
  GroupDatabase(const Request& request, const Group& group);

  // Empty if the parameter file is missing or invalid.
  [[nodiscard]] const std::optional<GroupSettings>& Settings() const { return settings_; }

  [[nodiscard]] const DatabaseAddress& Address() const { return address_; }

  [[nodiscard]] std::unique_ptr<CaptureSetup> OpenCaptureSetup() const;
  [[nodiscard]] std::unique_ptr<Target> OpenTarget() const;

 private:
  void UseParameterFile(const Group& group);

  const Request& request_;
  std::optional<GroupSettings> settings_;
  std::optional<ScopedEnvironment> environment_;
  DatabaseAddress address_;
};

}  // namespace trailgate
