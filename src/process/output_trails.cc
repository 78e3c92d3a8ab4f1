#include "process/output_trails.h"

#include <fmt/core.h>

#include <algorithm>

#include "home/keys.h"
#include "process/pump_token.h"
#include "remote/remote_store.h"
#include "trail/file_trail.h"

namespace trailgate {
namespace {

const Group::Trail& AddedTrail(const Group& group, const GroupSettings::Trail& line) {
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

}  // namespace

SourcePosition BeginningOf(const Group& group) {
  return group.trail.empty() ? group.begin
                             : SourcePosition{.token = EncodePumpToken({group.first_read})};
}

std::unique_ptr<TrailWriter> OpenOutputTrail(const Group& group, const GroupSettings::Trail& line) {
  const Group::Trail& added = AddedTrail(group, line);
  std::unique_ptr<TrailWriter> writer = OpenFileTrailWriter(
      {.prefix = added.path,
       .writer_id = group.id,
       .first_position = BeginningOf(group),
       .file_bytes = std::uint64_t{added.megabytes} << 20U,
       .keys = LoadKey},
      line.remote ? OpenRemoteStore(*line.remote, {line.path, group.name}) : nullptr);
  writer->UseKey(line.encryption_key);
  return writer;
}

}  // namespace trailgate
