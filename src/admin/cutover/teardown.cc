#include "admin/cutover/teardown.h"

#include <fmt/format.h>

#include "admin/cutover/block.h"
#include "admin/cutover/group_removal.h"
#include "admin/cutover/switch.h"
#include "admin/cutover/traffic.h"
#include "home/settings_of_group.h"
#include "model/trail_name.h"

namespace trailgate {
namespace {

Group RequireLastOfChain(const std::string& name) {
  const std::optional<Group> group = FindGroup(CheckedGroupName(name));
  if (!group) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("this home has no group {}", CheckedGroupName(name)),
                "list the groups with INFO ALL, or name another home with --home");
  }
  if (const std::vector<Group> readers = ReadersOf(*group); !readers.empty()) {
    throw Error(ErrorCode::kInUse,
                fmt::format("{} reads the trail of {}", readers.front().name, group->name),
                "name the last group of the chain, which is usually a Replicat");
  }
  return *group;
}

}  // namespace

void RunTeardown(const std::string& group, Log& log) {
  const Group found = RequireLastOfChain(group);
  const File lock = LockCutover(found);
  const Stage last{found, LoadSettingsOf(found)};
  const std::vector<Stage> upstream = StagesWriting(found.trail);
  const std::vector<Stage> stages = OwnStages(upstream, last);
  if (std::optional<CutoverRecord> record = ReadCutoverRecord(found);
      record && StartsAtDatabase(upstream)) {
    // Where other Extracts keep the rest in place, the block must still go.
    const Feed feed = FeedOf(last, std::nullopt);
    LiftBlock(feed, record->blocked, log);
    if (record->phase == CutoverRecord::Phase::kBegun) {
      ForgetReverse(feed, *record);
    }
  }
  RemoveStages(stages, log);

  if (stages.size() <= upstream.size()) {
    log.Info(fmt::format("EXTRACT {} stays, with all that it needs, because it {} others too.",
                         upstream[upstream.size() - stages.size()].group.name,
                         IsKafkaTrail(stages.front().group.trail) ? "may feed" : "feeds"));
  } else if (!stages.front().group.trail.empty()) {
    log.Info(
        fmt::format("No Extract of this home writes {}, so that trail and its source stay as "
                    "they are. If one in another home does, run trailgate teardown there.",
                    stages.front().group.trail.native()));
  }
  std::vector<std::string> files;
  files.reserve(stages.size());
  for (const Stage& stage : stages) {
    files.push_back(stage.group.parameter_file.native());
  }
  log.Info(fmt::format("The target's tables, the reports, any stored passwords and {} stay.",
                       fmt::join(files, " and ")));
}

}  // namespace trailgate
