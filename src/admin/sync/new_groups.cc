#include "admin/sync/new_groups.h"

#include <fmt/core.h>

#include <algorithm>

#include "admin/begin_capture.h"
#include "admin/group_arguments.h"
#include "admin/sync/stored_login.h"
#include "base/random_id.h"
#include "connectors/open.h"
#include "connectors/trails.h"
#include "copy/left_out_columns.h"
#include "home/group_lock.h"
#include "home/hold.h"
#include "home/layout.h"
#include "home/settings_of_group.h"
#include "params/load.h"
#include "trail/trail_files.h"

namespace trailgate {
namespace {

// Purging goes by whole files, so this is about what stays on disk while the Replicat keeps up.
constexpr std::uint32_t kNewTrailMegabytes = 100;

constexpr std::string_view kExtractHeading =
    R"(-- Captures the source's changes into a trail. Trailgate wrote this file once, and keeps your edits.
-- Try them with `trailgate check`; they count from the group's next start.
EXTRACT {}
{}
EXTTRAIL {}

{})";

constexpr std::string_view kReplicatHeading =
    R"(-- Applies the trail to the target. Trailgate wrote this file once, and keeps your edits.
-- Try them with `trailgate check`; they count from the group's next start.
REPLICAT {}
{}

-- Delete the trail's files once they are applied. Add MINKEEPDAYS 2, say, to keep them for a while.
PURGEOLDEXTRACTS

{})";

bool IsFreeTrail(const std::filesystem::path& trail) {
  return !FindWriter(trail) && ListTrailFiles(trail).empty();
}

std::string FirstFreeTrail() {
  for (char first = 'a'; first <= 'z'; ++first) {
    for (char second = 'a'; second <= 'z'; ++second) {
      if (std::string trail = fmt::format("./dirdat/{}{}", first, second); IsFreeTrail(trail)) {
        return trail;
      }
    }
  }
  throw Error(ErrorCode::kInUse, "every trail from dirdat/aa to dirdat/zz is taken",
              "use another home");
}

// A stage, and what has yet to be stored of it.
struct DraftStage {
  Stage stage;
  bool is_added = false;
  // Empty if the file exists.
  std::string text;
};

DraftStage DraftStageOf(const NewGroup& wanted, GroupKind kind, const std::string& description) {
  const std::optional<Group> found = FindGroupOfKind(wanted.name, kind);
  DraftStage draft{.is_added = found.has_value()};
  Group& group = draft.stage.group;
  group = found.value_or(Group{.kind = kind,
                               .name = wanted.name,
                               .id = RandomId(),
                               .parameter_file = DefaultParameterFile(wanted.name),
                               .description = description});
  GroupSettings& settings = draft.stage.settings;
  if (found || PathExists(group.parameter_file)) {
    settings = LoadGroupSettings(group.parameter_file, LoadGlobals());
  } else {
    draft.text = kind == GroupKind::kExtract
                     ? fmt::format(kExtractHeading, wanted.name, LoginLines("SOURCEDB", wanted),
                                   FirstFreeTrail(), wanted.statements)
                     : fmt::format(kReplicatHeading, wanted.name, LoginLines("TARGETDB", wanted),
                                   wanted.statements);
    settings = ParseGroupSettings(draft.text, group.parameter_file, LoadGlobals());
  }
  RequireFileOf(group, settings);
  settings = WithGivenLogin(std::move(settings), wanted);
  settings.database.environment = settings.environment;
  return draft;
}

// Has the Extract write the trails of its file, and the Replicat read the first.
void Connect(DraftStage& extract, DraftStage& replicat) {
  const std::vector<GroupSettings::Trail>& trails = extract.stage.settings.trails;
  const std::string& name = extract.stage.group.name;
  if (!extract.is_added && replicat.is_added) {
    const std::string& reader = replicat.stage.group.name;
    throw Error(ErrorCode::kGap,
                fmt::format("REPLICAT {} exists without EXTRACT {}, so it would miss changes",
                            reader, name),
                fmt::format("run DELETE REPLICAT {} to start afresh, or use another home", reader));
  }
  if (!extract.is_added) {
    for (const GroupSettings::Trail& trail : trails) {
      if (!trail.remote && !IsFreeTrail(trail.path)) {
        throw Error(ErrorCode::kInUse, fmt::format("trail {} is another Extract's", trail.path),
                    "name another trail here, or delete its files", trail.where);
      }
      extract.stage.group.trails.push_back(
          {trail.path, kNewTrailMegabytes, trail.remote.has_value()});
    }
  }
  Group& reader = replicat.stage.group;
  const auto leads_on = std::ranges::find_if(trails, [&](const GroupSettings::Trail& trail) {
    return !trail.remote && (!replicat.is_added || SameTrail(trail.path, reader.trail));
  });
  if (leads_on == trails.end() || IsPump(extract.stage.group)) {
    throw Error(ErrorCode::kInUse,
                fmt::format("EXTRACT {} does not capture for REPLICAT {}", name, reader.name),
                "use another home, or delete these groups and their parameter files");
  }
  extract.stage.trail = leads_on - trails.begin();
  if (!replicat.is_added) {
    reader.trail = leads_on->path;
    reader.requested_checkpoint_table = LoadGlobals().checkpoint_table;
  }
}

struct DraftFeed {
  explicit DraftFeed(const NewGroups& groups)
      : extract(DraftStageOf(groups.extract, GroupKind::kExtract, groups.description)),
        replicat(DraftStageOf(groups.replicat, GroupKind::kReplicat, groups.description)) {
    Connect(extract, replicat);
  }

  [[nodiscard]] Feed ToFeed() const {
    return {.source = RequireDatabase(extract.stage.settings),
            .upstream = {extract.stage},
            .replicat = replicat.stage,
            .rivals = FindRivals(replicat.stage.settings)};
  }

  DraftStage extract;
  DraftStage replicat;
};

void WriteFileOf(const DraftStage& draft, const NewGroup& wanted, Log& log) {
  const std::filesystem::path& file = draft.stage.group.parameter_file;
  StoreLogin(wanted, draft.stage.settings.database);
  if (!draft.text.empty()) {
    ReplaceFileDurably(WithFolder(file), draft.text);
    log.Info(fmt::format("Wrote {}.", file.native()));
  }
}

void AddExtractOf(DraftStage& extract, Log& log) {
  Group& group = extract.stage.group;
  const std::unique_ptr<CaptureSetup> source =
      OpenCaptureSetup(RequireDatabase(extract.stage.settings), log);
  // Logging comes first, so that every change after the starting position is in the log.
  source->EnableLogging(TablesToLog(extract.stage.settings));
  if (!extract.is_added) {
    const GroupLock lock(group.name);
    RequireNameIsFree(group.name);
    LeftOutColumns(extract.stage.settings).SavePresentTables(*source);
    group.begin = BeginCapture(group.name, &extract.stage.settings, *source, log);
    SaveGroup(group);
  }
}

void AddReplicatOf(Group& group) {
  const Hold hold(Chore::kPurging);
  const GroupLock lock(group.name);
  RequireNameIsFree(group.name);
  // What an older Extract has captured so far comes with the load.
  if (const std::optional<TrailExtent> extent = ExtentOfTrail(group.trail)) {
    group.first_read = extent->end;
  }
  SaveGroup(group);
}

}  // namespace

Feed ForeseeFeed(const NewGroups& groups) {
  return DraftFeed(groups).ToFeed();
}

Feed AddGroups(const NewGroups& groups, Log& log) {
  DraftFeed draft(groups);
  WriteFileOf(draft.extract, groups.extract, log);
  WriteFileOf(draft.replicat, groups.replicat, log);
  AddExtractOf(draft.extract, log);
  if (!draft.replicat.is_added) {
    AddReplicatOf(draft.replicat.stage.group);
    log.Info(fmt::format("Added EXTRACT {} and REPLICAT {}.", groups.extract.name,
                         groups.replicat.name));
  }
  return draft.ToFeed();
}

TableSelection TablesToLog(const GroupSettings& extract) {
  TableSelection tables = SelectionOf(extract);
  for (TableSelection::Entry& entry : tables.entries) {
    entry.whole_rows = entry.whole_rows_if_new;
  }
  return tables;
}

}  // namespace trailgate
