#include "process/output_trails.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/trails.h"
#include "home/keys.h"
#include "remote/remote_store.h"
#include "trail/pump_token.h"

namespace trailgate {
namespace {

const Group::Trail& AddedTrail(const Group& group, const GroupSettings::Trail& line) {
  CheckTrailName(line.path, line.where);
  const auto added = std::ranges::find_if(group.trails, [&](const Group::Trail& trail) {
    return trail.remote == line.remote.has_value() && SameTrail(trail.path, line.path);
  });
  if (added == group.trails.end()) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("trail {} has not been added to {}", line.path, group.name),
                fmt::format("correct the path, or run ADD {} {}, EXTRACT {}",
                            line.remote ? "RMTTRAIL" : "EXTTRAIL", line.path, group.name),
                line.where);
  }
  if (!added->remote && !group.trail.empty() && SameTrail(added->path, group.trail)) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} would write to trail {}, which it reads", group.name, line.path),
                "give the pump a trail of its own", line.where);
  }
  return *added;
}

// What an earlier pump has delivered from the same input must not be delivered again.
bool TakesOver(const Group& group, const SourcePosition& end) {
  if (!IsPump(group) || group.repeats) {
    return false;
  }
  const SourcePosition beginning = BeginningOf(group);
  const std::string_view input_id = DecodePumpToken(beginning.token).trail_id;
  const std::string_view reached = SortKeyOfPumpToken(end.token);
  return !input_id.empty() && reached.ends_with(input_id) && beginning.token <= reached;
}

}  // namespace

SourcePosition BeginningOf(const Group& group) {
  if (!IsPump(group)) {
    return group.begin;
  }
  const std::string input_id = OpenTrailReader(group.trail)->TrailId();
  return {.token = EncodePumpToken({group.first_read, input_id})};
}

std::unique_ptr<TrailWriter> OpenOutputTrail(const Group& group, const GroupSettings::Trail& line) {
  const Group::Trail& added = AddedTrail(group, line);
  std::unique_ptr<TrailWriter> writer = OpenTrailWriter(
      {.prefix = added.path,
       .writer_id = group.id,
       .first_position = BeginningOf(group),
       .file_bytes = std::uint64_t{added.megabytes} << 20U,
       .keys = LoadKey,
       .takes_over = [&group](const SourcePosition& end) { return TakesOver(group, end); }},
      line.remote ? OpenRemoteStore(*line.remote, {line.path, group.name}) : nullptr);
  writer->UseKey(line.encryption_key);
  return writer;
}

std::optional<SourcePosition> RecoverOutputTrail(const Group& group, TrailWriter& trail, Log& log) {
  const std::optional<TrailEnd> end = trail.Recover();
  if (!end) {
    return std::nullopt;
  }
  const SourcePosition& position = end->source_position;
  if (end->writer_id == group.id) {
    return position;
  }
  if (TakesOver(group, position)) {
    log.Warning(fmt::format(
        "A trail holds this pump's input up to CSN {} already, and gets only what follows. To "
        "send that again, ALTER the pump with a position and NOFILTERDUPTRANSACTIONS.",
        position.csn));
    return position;
  }
  log.Warning(fmt::format(
      "An earlier Extract wrote this trail up to CSN {}. {}", position.csn,
      IsPump(group) ? "This pump starts where ADD or ALTER placed it, even if that repeats "
                      "or leaves out transactions."
                    : "Changes between then and this group's ADD EXTRACT are not in it."));
  return std::nullopt;
}

}  // namespace trailgate
