#include "admin/reposition.h"

#include <fmt/core.h>

#include <algorithm>

#include "admin/group_database.h"
#include "base/random_id.h"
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

void WarnOfPassingOver(const Group& group, Csn csn, Log& reply) {
  reply.Warning(
      fmt::format("{} will pass over all up to CSN {}, which it has read before\n  remedy: to "
                  "deliver that again, repeat this command with NOFILTERDUPTRANSACTIONS",
                  group.name, csn));
}

// Where each of the pump's trails ends in the one that it reads. Only a remote trail's home knows.
std::vector<SourcePosition> FindDeliveredEnds(const Group& pump) {
  const std::optional<TrailExtent> input = FindTrailExtent(pump.trail);
  const GroupSettings settings = LoadGroupSettings(pump.parameter_file, LoadGlobals());
  std::vector<SourcePosition> ends;
  for (const GroupSettings::Trail& line : settings.trails) {
    const std::optional<TrailEnd> end = OpenOutputTrail(pump, line)->Recover();
    if (!end || end->writer_id != pump.id) {
      continue;
    }
    const std::string_view trail_id = DecodePumpToken(end->source_position.token).trail_id;
    if (trail_id.empty() || (input && trail_id == input->trail_id)) {
      ends.push_back(end->source_position);
    }
  }
  return ends;
}

// Returns the CSN up to which the pump must pass over what it reads from `first_read` on.
Csn KeepPumpExact(const Group& pump, Log& reply) {
  const Status status = ReadStatus(pump.name);
  const bool has_run = status.group_id == pump.id && status.started != Timestamp();
  if (!has_run && status.state != RunState::kAbended) {
    return pump.skip_through;
  }
  const std::vector<SourcePosition> ends = FindDeliveredEnds(pump);
  if (ends.empty()) {
    return 0;
  }
  const auto [least, most] = std::ranges::minmax(ends, {}, &SourcePosition::csn);
  const Csn delivered = std::max(pump.skip_through, most.csn);
  if (pump.first_read < DecodePumpToken(most.token).position && delivered > 0) {
    if (least.csn != most.csn) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("the trails of {} end at different transactions", pump.name),
                  "first let it catch up");
    }
    WarnOfPassingOver(pump, delivered, reply);
  }
  return delivered;
}

void RepositionPump(const Request& request, const Move& move, Group& group) {
  try {
    group.skip_through = move.repeats ? 0 : KeepPumpExact(group, request.reply);
  } catch (const Error& error) {
    throw Error(error.Code(), error.Cause(),
                fmt::format("{}; or add NOFILTERDUPTRANSACTIONS to send all from there on, even "
                            "what was sent before",
                            error.Remedy().empty() ? "correct that" : error.Remedy()),
                error.Where());
  }
  ForgetOwnTrails(group);
  SaveGroup(group);
}

// Returns the CSN up to which the Replicat must pass over what it reads from `next` on.
Csn KeepExact(const Group& group, const Checkpoint& old, const Checkpoint& next, Log& reply) {
  if (!old.trail_id.empty() && old.trail_id != next.trail_id) {
    reply.Warning(fmt::format(
        "this is another trail than {} has read, so all of it from there on will be applied",
        group.name));
    return 0;
  }
  if (old.changes_applied > 0 && next.position < old.position) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} has applied only a part of its last transaction", group.name),
                "first let it finish; or add NOFILTERDUPTRANSACTIONS to apply all of it again");
  }
  if (old.changes_applied > 0 && next.position > old.position) {
    reply.Warning("a transaction that MAXTRANSOPS split stays applied in part");
  }
  const Csn applied = std::max(group.skip_through, old.csn);
  if (next.position < old.position && applied > 0) {
    WarnOfPassingOver(group, applied, reply);
  }
  return applied;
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
  const std::optional<TrailExtent> extent = FindTrailExtent(group.trail);
  Checkpoint next{.trail_id = extent ? extent->trail_id : "", .position = group.first_read};
  group.skip_through = move.repeats ? 0 : KeepExact(group, *old, next, request.reply);
  if (!move.repeats && next.trail_id == old->trail_id && next.position == old->position) {
    next = *old;
  }
  // These come first, so that after a crash either checkpoint is exact and has its files.
  RecordReaderPosition(group, std::min(old->position, next.position));
  SaveGroup(group);
  target->Commit(key, *old, next);
}

void RepositionReplicat(const Request& request, const Move& move, Group& group) {
  if (group.checkpoint_table) {
    MoveCheckpoint(request, move, {*group.checkpoint_table, group.name, group.id}, group);
  } else {
    group.skip_through = 0;
    SaveGroup(group);
  }
}

}  // namespace

void Reposition(const Request& request, const Move& move, Group& group) {
  if (group.trail.empty()) {
    RepositionLogExtract(request, move, group);
    return;
  }
  const PurgeHold hold;
  group.first_read = move.to.Find(group.trail, request.reply);
  if (IsPump(group)) {
    RepositionPump(request, move, group);
  } else {
    RepositionReplicat(request, move, group);
  }
  RecordReaderPosition(group, group.first_read);
  request.reply.Info(fmt::format("{} will read from file {}, RBA {}.", group.name,
                                 group.first_read.sequence, group.first_read.offset));
}

}  // namespace trailgate
