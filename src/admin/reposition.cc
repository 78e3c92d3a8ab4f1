#include "admin/reposition.h"

#include <fmt/core.h>

#include <algorithm>

#include "admin/group_database.h"
#include "base/random_id.h"
#include "home/hold.h"
#include "home/reader_position.h"
#include "home/status_file.h"
#include "params/load.h"
#include "process/output_trails.h"
#include "process/pump_token.h"
#include "trail/trail_files.h"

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
  group.skip_through = 0;
  group.csn_when_moved = 0;
}

// A skip is left in force only while it is needed. A trail's CSNs start again when its source is
// replaced, and the skip would then swallow new transactions.
void MoveWithoutRepeats(Group& group, const Standing& old, const TrailPosition& next) {
  const Csn reached = old.csn != 0 ? old.csn : group.csn_when_moved;
  if (next < old.position) {
    group.skip_through = std::max(group.skip_through, reached);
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

// Where each of the pump's trails ends in the one that it reads. Only a remote trail's home knows.
std::vector<SourcePosition> FindDeliveredEnds(const Group& pump) {
  const Status status = ReadStatus(pump.name);
  const bool has_run = status.group_id == pump.id && status.started != Timestamp();
  if (!has_run && status.state != RunState::kAbended) {
    return {};
  }
  const GroupSettings settings = LoadGroupSettings(pump.parameter_file, LoadGlobals());
  std::vector<SourcePosition> ends;
  for (const GroupSettings::Trail& line : settings.trails) {
    const std::optional<TrailEnd> end = OpenOutputTrail(pump, line)->Recover();
    if (end && end->writer_id == pump.id) {
      ends.push_back(end->source_position);
    }
  }
  return ends;
}

std::string IdOfTrail(const std::filesystem::path& trail) {
  return FindTrailExtent(trail).value_or(TrailExtent()).trail_id;
}

void KeepPumpExact(Group& pump, const TrailPosition& next, Log& reply) {
  const std::vector<SourcePosition> ends = FindDeliveredEnds(pump);
  if (ends.empty()) {
    MoveWithoutRepeats(pump, {pump.first_read}, next);
    return;
  }
  const auto [least, most] = std::ranges::minmax(ends, {}, &SourcePosition::csn);
  const PumpToken token = DecodePumpToken(most.token);
  if (!token.trail_id.empty() && token.trail_id != IdOfTrail(pump.trail)) {
    BeginAnotherTrail(pump, reply);
    return;
  }
  if (next < token.position && least.csn != most.csn) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("the trails of {} end at different transactions", pump.name),
                "first let it catch up");
  }
  MoveWithoutRepeats(pump, {token.position, most.csn}, next);
}

void RepositionPump(const Request& request, const Move& move, const TrailPosition& next,
                    Group& group) {
  try {
    if (!move.repeats) {
      KeepPumpExact(group, next, request.reply);
    }
  } catch (const Error& error) {
    throw Error(error.Code(), error.Cause(),
                fmt::format("{}; or add NOFILTERDUPTRANSACTIONS to send all from there on, even "
                            "what was sent before",
                            error.Remedy().empty() ? "correct that" : error.Remedy()),
                error.Where());
  }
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
    MoveCheckpoint(request, move, {*group.checkpoint_table, group.name, group.id}, group);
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
