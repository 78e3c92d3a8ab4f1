#include "admin/cutover/cutover.h"

#include <fmt/core.h>

#include <algorithm>

#include "admin/cutover/block.h"
#include "admin/cutover/switch.h"
#include "admin/cutover/traffic.h"
#include "admin/request.h"
#include "base/stop.h"
#include "connectors/open.h"
#include "home/status_file.h"

namespace trailgate {
namespace {

using Phase = CutoverRecord::Phase;

Feed FindWholeFeed(const std::string& name) {
  const std::optional<Group> group = FindGroup(CheckedGroupName(name));
  if (group && group->kind == GroupKind::kReplicat &&
      !StartsAtDatabase(StagesWriting(group->trail))) {
    throw Error(ErrorCode::kNotSupported,
                fmt::format("the Extract that feeds {} is not in this home", group->name),
                "stop the application, run each group with --until-caught-up from the Extract on, "
                "and set the target's sequences");
  }
  return FindFeed(name);
}

void Unblock(const Feed& feed, std::optional<CutoverRecord> record, Log& log) {
  const Group& replicat = feed.replicat.group;
  if (record && record->phase == Phase::kBegun) {
    UndoSwitch(feed, *record, log);
    log.Info("The cut-over has been undone.");
    return;
  }
  // A group that was deleted and added again has lost its record.
  if (!LiftBlock(feed, record ? record->blocked : ReplicatedTables(feed), log)) {
    log.Info(fmt::format("{} had no block on {} to lift.", replicat.name, Describe(feed.source)));
  }
  if (record && record->IsReversed()) {
    record->blocked.clear();
    WriteCutoverRecord(replicat, *record);
    log.Warning(fmt::format("{} has been cut over, so these writes do not reach {}", replicat.name,
                            Describe(feed.Target())));
  } else if (record) {
    RemoveCutoverRecord(replicat);
    log.Info(fmt::format("The cut-over was a rehearsal. Start the groups to keep {} up to date.",
                         Describe(feed.Target())));
  }
}

void UndoAfterFailure(const Feed& feed, CutoverRecord& record, Log& log) {
  ForgetStopRequest();
  try {
    UndoSwitch(feed, record, log);
    log.Info("Nothing has been cut over: the application stays with the source.");
  } catch (const Error& error) {
    WarnOf(
        error,
        fmt::format("the cut-over is half undone: repeat it, or run trailgate cutover {} --unblock",
                    feed.replicat.group.name),
        log);
  }
}

CutoverRecord Attempt(const Feed& feed, const CutoverRequest& request,
                      const std::optional<CutoverRecord>& earlier, Log& log) {
  CutoverRecord record = earlier.value_or(CutoverRecord());
  if (!earlier) {
    std::ranges::copy_if(GroupNamesOf(feed), std::back_inserter(record.were_running),
                         [](const std::string& name) { return IsAlive(ReadStatus(name)); });
  }
  try {
    ForgetReverse(feed, record);
    const CutoverPlan plan = PlanCutover(feed, request, log);
    if (request.block_writes) {
      std::ranges::copy(plan.Sources(), std::inserter(record.blocked, record.blocked.end()));
    }
    WriteCutoverRecord(feed.replicat.group, record);
    SwitchOver(feed, plan, request.block_writes, record, log);
  } catch (const Error&) {
    const std::optional<CutoverRecord> stored = ReadCutoverRecord(feed.replicat.group);
    if (stored && stored->phase == Phase::kBegun) {
      record.phase = Phase::kBegun;
      UndoAfterFailure(feed, record, log);
    }
    throw;
  }
  return record;
}

void SayWhatFollows(const Feed& feed, const CutoverRecord& record, Log& log) {
  const std::string& name = feed.replicat.group.name;
  log.Info(fmt::format("Cut over. Point the application at {}.", Describe(feed.Target())));
  if (record.reverse_replicat.empty()) {
    log.Info(fmt::format("The source keeps its log until you run trailgate teardown {}.", name));
    return;
  }
  log.Info(
      fmt::format("{0} and {1} carry its changes back. Fall back with trailgate cutover {1}, "
                  "or finish with trailgate teardown {1} and trailgate teardown {2}.",
                  record.reverse_extract, record.reverse_replicat, name));
}

}  // namespace

void RunCutover(const CutoverRequest& request, Log& log) {
  const Feed feed = FindWholeFeed(request.group);
  RequireTables(feed.Target(), "cut over to");
  const Group& replicat = feed.replicat.group;
  const File lock = LockCutover(replicat);
  const std::optional<CutoverRecord> earlier = CutoverThatCounts(replicat);
  if (request.unblock) {
    Unblock(feed, earlier, log);
    return;
  }
  const bool has_switched = earlier && earlier->phase != Phase::kBegun;
  if (has_switched && request.reverse && earlier->reverse_replicat.empty()) {
    throw Error(ErrorCode::kGap,
                fmt::format("{} was cut over without --reverse, and the target's changes since "
                            "then have not been captured",
                            replicat.name),
                fmt::format("if it has had none, run trailgate cutover {} --unblock and cut over "
                            "again; otherwise sync it back from another home",
                            replicat.name));
  }
  const bool is_done = earlier && earlier->phase == Phase::kDone;
  if (is_done && !earlier->blocked.empty()) {
    log.Info(fmt::format("{} has been cut over already, and nothing was done.", replicat.name));
    return;
  }
  CutoverRecord record;
  if (is_done) {
    // The source has been open to writes since, so it is all to do again.
    RequireNotReversed(replicat);
    record = Attempt(feed, request, std::nullopt, log);
  } else {
    record = has_switched ? *earlier : Attempt(feed, request, earlier, log);
  }
  FinishSwitch(feed, record, log);
  SayWhatFollows(feed, record, log);
}

}  // namespace trailgate
