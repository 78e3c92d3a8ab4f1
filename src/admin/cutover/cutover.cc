#include "admin/cutover/cutover.h"

#include <fmt/core.h>

#include <algorithm>

#include "admin/cutover/switch.h"
#include "admin/cutover/traffic.h"
#include "admin/request.h"
#include "base/stop.h"
#include "home/status_file.h"
#include "params/scoped_environment.h"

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

// Without a way back, starting the Replicat again makes a rehearsal of its cut-over.
std::optional<CutoverRecord> RecordThatCounts(const Group& replicat) {
  std::optional<CutoverRecord> record = ReadCutoverRecord(replicat);
  if (record && record->phase != Phase::kBegun && record->reverse_replicat.empty() &&
      record->last_run != ReadStatus(replicat.name).run) {
    record.reset();
  }
  return record;
}

void Unblock(const Feed& feed, std::optional<CutoverRecord> record, Log& log) {
  if (record && record->phase == Phase::kBegun) {
    UndoSwitch(feed, *record, log);
    log.Info("The cut-over has been undone.");
  } else if (!LiftBlock(feed, log)) {
    log.Info(fmt::format("Writes to {} were not blocked.", Describe(feed.source)));
  } else if (record) {
    log.Warning(fmt::format("{} has been cut over, so these writes do not reach {}",
                            feed.replicat.group.name, Describe(feed.Target())));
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
    record.has_blocked = record.has_blocked || request.block_writes;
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
  if (!feed.replicat.settings.environment.empty() ||
      !feed.upstream.front().settings.environment.empty()) {
    log.Warning("their files have no SETENV; add any that their logins need before they restart");
  }
}

}  // namespace

void RunCutover(const CutoverRequest& request, Log& log) {
  const Feed feed = FindWholeFeed(request.group);
  const Group& replicat = feed.replicat.group;
  const File lock = LockCutover(replicat);
  const ScopedEnvironment of_source(feed.upstream.front().settings.environment);
  const ScopedEnvironment of_target(feed.replicat.settings.environment);
  const std::optional<CutoverRecord> earlier = RecordThatCounts(replicat);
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
                fmt::format("if it has had none, START {} and cut over again; otherwise sync it "
                            "back from another home",
                            replicat.name));
  }
  if (has_switched && earlier->phase == Phase::kDone) {
    log.Info(fmt::format("{} has been cut over already, and nothing was done.", replicat.name));
    return;
  }
  CutoverRecord record = has_switched ? *earlier : Attempt(feed, request, earlier, log);
  FinishSwitch(feed, record, log);
  SayWhatFollows(feed, record, log);
}

}  // namespace trailgate
