#include <fmt/core.h>

#include "copy/feed.h"
#include "home/status.h"
#include "process/load/forms.h"
#include "trail/trail_files.h"

namespace trailgate {
namespace {

// Empty if this home cannot tell.
std::optional<Csn> CaptureBeginning(const std::filesystem::path& trail) {
  const std::vector<Stage> upstream = StagesWriting(trail);
  const bool is_captured_here = StartsAtDatabase(upstream);
  const std::vector<TrailFileInfo> files = ListTrailFiles(
      is_captured_here ? upstream.front().settings.trails[upstream.front().trail].path
                       : trail.native());
  if (files.empty()) {
    return is_captured_here ? std::optional(upstream.front().group.begin.csn) : std::nullopt;
  }
  // An earlier Extract may have begun the trail, and only its first file says where.
  const std::optional<TrailFileHeader>& header = files.front().header;
  if (header && header->sequence == 0) {
    return header->source_position.csn;
  }
  return std::nullopt;
}

}  // namespace

void RequireCaptureSinceLoad(const Group& reader, Csn through) {
  if (reader.trail.empty()) {
    return;
  }
  for (const GroupStatus& task : ListStatuses(std::nullopt, "*", Tasks::kOnly)) {
    // A load that has no position records 1, and --atcsn names the CSN after `through`.
    const Csn loaded = task.status.progress.csn;
    if (loaded <= 1 || (loaded != through && loaded != through + 1)) {
      continue;
    }
    if (const Csn began = CaptureBeginning(reader.trail).value_or(0); began > loaded) {
      throw Error(ErrorCode::kGap,
                  fmt::format("the load of {} is as of CSN {}, but trail {} has only what follows "
                              "CSN {}, so {} would miss changes",
                              task.name, loaded, reader.trail.native(), began, reader.name),
                  "empty the tables and load them again, now that the Extract has been added; or, "
                  "if it was registered before the load and has never run, START it at this CSN");
    }
  }
}

}  // namespace trailgate
