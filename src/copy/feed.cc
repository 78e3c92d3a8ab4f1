#include "copy/feed.h"

#include <fmt/core.h>

#include <algorithm>

#include "home/credentials.h"
#include "home/cutover_record.h"
#include "home/settings_of_group.h"
#include "params/load.h"

namespace trailgate {
namespace {

Stage StageWriting(const Group& writer, const std::filesystem::path& trail) {
  Stage stage{writer, LoadSettingsOf(writer)};
  const std::vector<GroupSettings::Trail>& lines = stage.settings.trails;
  const auto line = std::ranges::find_if(lines, [&](const GroupSettings::Trail& written) {
    return !written.remote && SameTrail(written.path, trail);
  });
  if (line == lines.end()) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("the file of EXTRACT {} does not name its trail {}", writer.name,
                            trail.native()),
                fmt::format("write EXTTRAIL {} above its TABLE statements", trail.native()),
                stage.settings.name_where);
  }
  stage.trail = line - lines.begin();
  return stage;
}

Group RequireReplicat(std::string_view name) {
  const std::optional<Group> group = FindGroup(CheckedGroupName(name));
  if (!group) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("this home has no group {}", CheckedGroupName(name)),
                "list the groups with INFO ALL, or name another home with --home");
  }
  if (group->kind != GroupKind::kReplicat) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("{} is an Extract", group->name),
                "name the Replicat that it feeds");
  }
  return *group;
}

}  // namespace

std::vector<Stage> StagesWriting(std::filesystem::path trail) {
  std::vector<Stage> stages;
  while (const std::optional<Group> writer = trail.empty() ? std::nullopt : FindWriter(trail)) {
    const auto is_it = [&](const Stage& stage) { return stage.group.id == writer->id; };
    if (std::ranges::any_of(stages, is_it)) {
      break;
    }
    stages.insert(stages.begin(), StageWriting(*writer, trail));
    trail = writer->trail;
  }
  return stages;
}

bool StartsAtDatabase(const std::vector<Stage>& upstream) {
  return !upstream.empty() && !IsPump(upstream.front().group);
}

Feed FindFeed(std::string_view replicat, const std::optional<DatabaseAddress>& source) {
  const Group group = RequireReplicat(replicat);
  return FeedOf({group, LoadSettingsOf(group)}, source);
}

Feed FeedOf(Stage replicat, const std::optional<DatabaseAddress>& source) {
  Feed feed{.upstream = StagesWriting(replicat.group.trail), .replicat = std::move(replicat)};
  feed.rivals = FindRivals(feed.replicat.settings);
  if (source) {
    feed.source = WithCredentials(*source);
  } else if (StartsAtDatabase(feed.upstream)) {
    feed.source = RequireDatabase(feed.upstream.front().settings);
  } else {
    throw Error(ErrorCode::kNotFound,
                fmt::format("no Extract of this home captures what {} applies, so its source "
                            "is not known",
                            feed.replicat.group.name),
                "name the source: SOURCEDB url in the shell's command, or verify --source URL");
  }
  return feed;
}

std::vector<GroupSettings> FindRivals(const GroupSettings& replicat) {
  std::vector<GroupSettings> rivals;
  const GlobalSettings globals = LoadGlobals();
  for (const Group& group : ListGroups()) {
    if (group.kind != GroupKind::kReplicat || group.is_task || group.name == replicat.name ||
        IsReversed(group)) {
      continue;
    }
    try {
      GroupSettings settings = WithCredentials(LoadGroupSettings(group.parameter_file, globals));
      if (Describe(settings.database) == Describe(replicat.database)) {
        rivals.push_back(std::move(settings));
      }
    } catch (const Error&) {
      continue;  // a group that cannot start feeds nothing
    }
  }
  return rivals;
}

TableSelection SelectionOf(const Feed& feed) {
  return SelectionOf(feed.upstream.empty() ? feed.replicat.settings
                                           : feed.upstream.front().settings);
}

}  // namespace trailgate
