#include "admin/reposition.h"

#include <fmt/core.h>

#include <algorithm>

#include "admin/group_database.h"
#include "base/random_id.h"
#include "connectors/trails.h"
#include "copy/checkpoint_key.h"
#include "copy/seat.h"
#include "home/csn_skip.h"
#include "home/hold.h"
#include "home/reader_position.h"
#include "home/status_file.h"

namespace trailgate {
namespace {

// An Extract resumes from the end of its trail only if it wrote that itself, under its present id.
void ForgetOwnTrails(Group& group) {
  group.id = RandomId();
}

void RepositionLogExtract(const Request& request, const Move& move, Group& group) {
  move.to.RequireNow();
  const GroupDatabase database(request, group);
  group.begin = database.OpenCaptureSetup()->Register(RegistrationName(group.name));
  group.skip_through = 0;
  ForgetOwnTrails(group);
  SaveGroup(group);
  request.reply.Info(fmt::format("{} will pass over all that it has not captured up to CSN {}.",
                                 group.name, group.begin.csn));
}

// Where a reader stands in its trail, and the last CSN that it has read, or 0 if it has read none.
struct Standing {
  TrailPosition position;
  Csn csn = 0;
};

void PassOverNothing(Group& group) {
  SkipThrough(0, group);
  group.csn_when_moved = 0;
}

// A skip is left in force only while it is needed. A trail's CSNs start again when its source is
// replaced, and the skip would then swallow new transactions.
void MoveWithoutRepeats(Group& group, const Standing& old, const TrailPosition& next) {
  const Csn reached = old.csn != 0 ? old.csn : group.csn_when_moved;
  if (next < old.position) {
    SkipThrough(std::max(group.skip_through, reached), group);
    if (old.csn != 0) {
      group.applied_until = std::max(group.applied_until, old.position);
    }
    group.csn_when_moved = 0;
  } else {
    group.skip_through = reached < group.skip_through ? group.skip_through : 0;
    group.csn_when_moved = reached;
  }
}

void BeginAnotherTrail(Group& group, Log& reply) {
  reply.Warning(fmt::format(
      "this is another trail than {} has read, so all of it from there on will be delivered",
      group.name));
  PassOverNothing(group);
}

std::string IdOfTrail(const std::filesystem::path& trail) {
  return ExtentOfTrail(trail).value_or(TrailExtent()).trail_id;
}

// The pump itself finds out what its trails hold already, so their homes need not be reachable.
void RepositionPump(const Request& request, const Move& move, const TrailPosition& next,
                    Group& group) {
  const Status status = ReadStatus(group.name);
  const Progress done = status.group_id == group.id ? status.progress : Progress();
  if (done.csn >= group.skip_through) {
    PassOverNothing(group);
  }
  if (!move.repeats && done.csn > 0 && next < done.needed_from) {
    request.reply.Warning(fmt::format(
        "{} will pass over what its trails hold already\n  remedy: to deliver that a second "
        "time, repeat this command with NOFILTERDUPTRANSACTIONS",
        group.name));
  }
  group.repeats = move.repeats;
  group.first_read = next;
  ForgetOwnTrails(group);
  SaveGroup(group);
}

void KeepReplicatExact(Group& group, const Checkpoint& old, const Checkpoint& next, Log& reply) {
  if (!old.trail_id.empty() && old.trail_id != next.trail_id) {
    BeginAnotherTrail(group, reply);
    return;
  }
  if (old.changes_applied > 0 && next.position < old.position) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} has applied only a part of its last transaction", group.name),
                "first let it finish; or add NOFILTERDUPTRANSACTIONS to apply all of it again");
  }
  if (old.changes_applied > 0 && next.position > old.position) {
    reply.Warning("a transaction that MAXTRANSOPS split stays applied in part");
  }
  MoveWithoutRepeats(group, {old.position, old.csn}, next.position);
}

void MoveCheckpoint(const Request& request, const Move& move, const CheckpointKey& key,
                    Group& group) {
  const GroupDatabase database(request, group);
  const std::unique_ptr<Target> target = database.OpenTarget();
  RequireSeatIsHere(group, *target);
  const std::optional<Checkpoint> old = target->LoadCheckpoint(key);
  if (!old) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("{} holds no checkpoint for {}", ToString(key.table), group.name),
                "check that this is the right database; or delete the group, and add it again");
  }
  Checkpoint next{.trail_id = IdOfTrail(group.trail), .position = group.first_read};
  if (!move.repeats) {
    KeepReplicatExact(group, *old, next, request.reply);
  }
  if (!move.repeats && next.trail_id == old->trail_id && next.position == old->position) {
    next = *old;
  }
  // These come first, so that after a crash either checkpoint is exact and has its files.
  RecordReaderPosition(group, std::min(old->position, next.position));
  SaveGroup(group);
  target->Commit(key, *old, next);
}

void RepositionReplicat(const Request& request, const Move& move, const TrailPosition& next,
                        Group& group) {
  group.first_read = next;
  if (group.checkpoint_table) {
    MoveCheckpoint(request, move, CheckpointKeyOf(group), group);
  } else {
    SaveGroup(group);
  }
}

// The one that INFO shows. Empty for a group that may have run, but has left no status.
std::optional<std::uint32_t> PresentFile(const Group& reader) {
  const Status status = ReadStatus(reader.name);
  if (status.group_id == reader.id) {
    return status.progress.read.sequence;
  }
  const bool may_have_run = reader.checkpoint_table || status.state == RunState::kAbended;
  return may_have_run ? std::nullopt : std::optional(reader.first_read.sequence);
}

}  // namespace

void Reposition(const Request& request, const Move& move, Group& group) {
  if (group.is_task) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} is a load task, which has no position", group.name),
                "to run its load again, empty the target's tables and START it");
  }
  if (group.trail.empty()) {
    RepositionLogExtract(request, move, group);
    return;
  }
  const Hold hold(Chore::kPurging);
  const TrailPosition next = move.to.Find(group.trail, request.reply, PresentFile(group));
  if (move.repeats) {
    PassOverNothing(group);
  }
  if (IsPump(group)) {
    RepositionPump(request, move, next, group);
  } else {
    RepositionReplicat(request, move, next, group);
  }
  RecordReaderPosition(group, next);
  if (group.skip_through > 0) {
    request.reply.Warning(
        fmt::format("{} will pass over all up to CSN {}\n  remedy: to deliver that too, even a "
                    "second time, repeat this command with NOFILTERDUPTRANSACTIONS",
                    group.name, group.skip_through));
  }
  request.reply.Info(
      fmt::format("{} will read from file {}, RBA {}.", group.name, next.sequence, next.offset));
}

}  // namespace trailgate
