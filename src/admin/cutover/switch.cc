#include "admin/cutover/switch.h"

#include <fmt/format.h>

#include <algorithm>

#include "admin/cutover/block.h"
#include "admin/cutover/group_removal.h"
#include "admin/cutover/reverse.h"
#include "admin/cutover/traffic.h"
#include "admin/stop_commands.h"
#include "base/stop.h"
#include "connectors/open.h"
#include "home/group_lock.h"
#include "home/requests.h"
#include "home/status_file.h"

namespace trailgate {
namespace {

// Writes are blocked only once a marker passes this quickly, or has been sent this often.
constexpr Milliseconds kShortPassage{1000};
constexpr int kMostPassages = 10;
// How long a source that is not blocked must be still.
constexpr Milliseconds kQuietTime{2000};
constexpr std::chrono::seconds kOutagePatience{120};

void DrainBacklog(const Feed& feed, Log& log) {
  StartMissing(GroupNamesOf(feed));
  for (int passage = 0; passage < kMostPassages; ++passage) {
    const Deadline is_long(kShortPassage);
    FollowMarker(feed, std::nullopt, log);
    if (!is_long.Passed()) {
      return;
    }
  }
}

Error StillWriting(const std::string& evidence, bool is_blocked) {
  return {ErrorCode::kInUse, "writes to the source have not stopped: " + evidence,
          is_blocked ? "stop the Replicat that writes to it, which the block lets through"
                     : "stop the application, or add --block-writes"};
}

// A writer that ends after the look at open ones has its changes ahead of the second marker.
void DeliverLastChanges(const Feed& feed, const CutoverPlan& plan, bool block_writes, Log& log) {
  const std::unique_ptr<Switchover> source = OpenSwitchover(feed.source, log);
  if (block_writes) {
    source->BlockWrites(plan.Sources());
    log.Info(fmt::format("Blocked writes to {} tables of {}.", plan.Sources().size(),
                         Describe(feed.source)));
  }
  FollowMarker(feed, kOutagePatience, log);
  ChangeWatch watch(feed, plan.flows);
  if (!block_writes) {
    Sleep(kQuietTime);
    if (source == nullptr) {
      log.Warning("Trailgate cannot see the source's open transactions; none may commit later");
    } else if (const auto writers = source->OpenWriters(plan.Sources()); !writers.empty()) {
      throw StillWriting("a transaction is open in " + writers.front(), false);
    }
  }
  FollowMarker(feed, kOutagePatience, log);
  if (const std::optional<TableName> table = watch.FindChange()) {
    throw StillWriting(fmt::format("table {} has just changed", ToString(*table)), block_writes);
  }
  log.Info(fmt::format("Writes have stopped, and a marker has passed {}.",
                       fmt::join(GroupNamesOf(feed), ", ")));
}

void StopThoseStarted(const Feed& feed, const CutoverRecord& record) {
  for (const std::string& name : GroupNamesOf(feed)) {
    if (std::ranges::count(record.were_running, name) == 0) {
      StopProcess(name, kStopRequest);
    }
  }
}

}  // namespace

void SwitchOver(const Feed& feed, const CutoverPlan& plan, bool block_writes, CutoverRecord& record,
                Log& log) {
  const Group& replicat = feed.replicat.group;
  DrainBacklog(feed, log);
  DeliverLastChanges(feed, plan, block_writes, log);
  for (const Stage& stage : OwnStages(feed.upstream, feed.replicat)) {
    StopProcess(stage.group.name, kStopRequest);
    log.Info(fmt::format("Stopped {} {}.", ToString(stage.group.kind), stage.group.name));
  }
  StopThoseStarted(feed, record);
  const GroupLock stays_stopped(replicat.name);
  record.last_run = ReadStatus(replicat.name).run;
  RequireSameTables(feed, plan);
  if (const std::size_t count = CarryCounters(feed, plan, log); count > 0) {
    log.Info(fmt::format("Set {} sequence{} in {}.", count, count == 1 ? "" : "s",
                         Describe(feed.Target())));
  }
  if (plan.reverse) {
    record.reverse_extract = plan.reverse->extract.name;
    record.reverse_replicat = plan.reverse->replicat.name;
    WriteCutoverRecord(replicat, record);
    StartReverse(*plan.reverse, kOutagePatience, log);
  }
  ThrowIfStopRequested();
  record.phase = CutoverRecord::Phase::kSwitched;
  WriteCutoverRecord(replicat, record);
}

void FinishSwitch(const Feed& feed, CutoverRecord& record, Log& log) {
  OpenTargetToWrites(feed, log);
  // It can never be used again, and would keep the source's log until the disk was full.
  const Group extract = OwnStages(feed.upstream, feed.replicat).front().group;
  if (!record.reverse_replicat.empty() && extract.trail.empty()) {
    OpenCaptureSetup(feed.source, log)->Unregister(RegistrationName(extract.name));
  }
  record.phase = CutoverRecord::Phase::kDone;
  WriteCutoverRecord(feed.replicat.group, record);
}

void ForgetReverse(const Feed& feed, CutoverRecord& record) {
  if (!record.reverse_replicat.empty()) {
    RemoveReverse(feed, record);
    record.reverse_extract.clear();
    record.reverse_replicat.clear();
    WriteCutoverRecord(feed.replicat.group, record);
  }
}

// The application comes first. Its writes wait in the source's log for the forward groups.
void UndoSwitch(const Feed& feed, CutoverRecord& record, Log& log) {
  LiftBlock(feed, record.blocked, log);
  ForgetReverse(feed, record);
  StopThoseStarted(feed, record);
  RemoveCutoverRecord(feed.replicat.group);
  StartMissing(record.were_running);
}

}  // namespace trailgate
