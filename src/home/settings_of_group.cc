#include "home/settings_of_group.h"

#include <fmt/core.h>

#include "home/credentials.h"

namespace trailgate {

void RequireFileOf(const Group& group, const GroupSettings& settings) {
  if (settings.kind != group.kind || settings.name != group.name) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("this file is for {} {}", ToString(settings.kind), settings.name),
                fmt::format("begin it with {} {}", ToString(group.kind), group.name),
                settings.name_where);
  }
}

GroupSettings LoadSettingsOf(const Group& group) {
  GroupSettings settings = WithCredentials(LoadGroupSettings(group.parameter_file, LoadGlobals()));
  if (settings.name.empty() && settings.kind == group.kind) {
    settings.name = group.name;
  }
  RequireFileOf(group, settings);
  settings.database.environment = settings.environment;
  return settings;
}

}  // namespace trailgate
