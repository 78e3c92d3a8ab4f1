#include "process/reload.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "home/requests.h"
#include "home/settings_of_group.h"

namespace trailgate {
namespace {

void RequireSameEnds(const GroupSettings& running, const GroupSettings& fresh) {
  const auto path = &GroupSettings::Trail::path;
  if (!std::ranges::equal(running.trails, fresh.trails, {}, path, path) ||
      Describe(running.database) != Describe(fresh.database)) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("the file of {} names other trails or another database than when it "
                            "started",
                            running.name),
                fmt::format("stop and start {}, and try again", running.name));
  }
}

}  // namespace

bool AnswerReloadRequest(const ControlRequest& request, RunningGroup& running, Log& log) {
  GroupSettings& settings = running.settings;
  GroupSettings fresh;
  try {
    fresh = LoadSettingsOf(running.group);
    RequireSameEnds(settings, fresh);
  } catch (const Error& error) {
    request.Reply(RefusedReply(error.what()));
    return false;
  }
  const bool has_changed = fresh.listing != settings.listing;
  if (has_changed) {
    running.former_rules.push_back(std::exchange(settings.rules, std::move(fresh.rules)));
    settings.exclusions = std::move(fresh.exclusions);
    settings.source_definitions = std::move(fresh.source_definitions);
    settings.target_definitions = std::move(fresh.target_definitions);
    settings.listing = std::move(fresh.listing);
    log.Info("The TABLE and MAP statements have been read again, on request.");
  }
  request.Reply(kDoneReply);
  return has_changed;
}

}  // namespace trailgate
