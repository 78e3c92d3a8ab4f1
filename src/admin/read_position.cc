#include "admin/read_position.h"

#include <fmt/core.h>

#include <algorithm>

#include "admin/command_text.h"
#include "admin/group_arguments.h"
#include "admin/trail_scanner.h"
#include "connectors/trails.h"
#include "home/keys.h"
#include "trail/trail_files.h"

namespace trailgate {
namespace {

constexpr std::uint64_t kLastSequence = 999'999'999;
constexpr std::string_view kNoEarlierLog =
    "the source keeps no log from before an Extract is registered, nor what it has captured";
constexpr std::string_view kBeginNowInstead =
    "write BEGIN NOW and copy the earlier rows; START with ATCSN moves an Extract forward";

// Such as "EXTRBA 96 or 212". Empty if there is no such file.
std::string NearestBoundaries(const std::filesystem::path& trail, const TrailPosition& position) {
  const std::vector<TrailFileInfo> files = ListTrailFiles(trail);
  const auto file = std::ranges::find(files, position.sequence, &TrailFileInfo::sequence);
  if (file == files.end()) {
    return "";
  }
  TrailScanner scanner(file->path);
  std::uint64_t before = 0;
  const TrailChange* change = scanner.Next();
  for (; change != nullptr && change->position.offset < position.offset; change = scanner.Next()) {
    before = change->position.offset;
  }
  return fmt::format("EXTRBA {} or {}", before,
                     (change != nullptr ? change->position : scanner.Boundary()).offset);
}

void RequireStartOfTransaction(const std::filesystem::path& trail, const TrailPosition& position) {
  try {
    RequireBoundaryInTrail(trail, position, LoadKey);
  } catch (const Error& error) {
    const std::string nearest =
        error.Code() == ErrorCode::kInvalidInput ? NearestBoundaries(trail, position) : "";
    throw nearest.empty()
        ? error
        : Error(error.Code(), error.Cause(), "the nearest positions are " + nearest);
  }
}

}  // namespace

bool PositionOptions::Accept(Cursor& arguments) {
  arguments.SkipCommas();
  const Location where = arguments.Peek().where;
  if (arguments.Accept("BEGIN")) {
    now_ = arguments.Accept("NOW");
    time_ = now_ ? std::nullopt : std::optional(TakeTime(arguments));
  } else if (arguments.Accept("EXTSEQNO")) {
    sequence_ = arguments.TakeNumber("the number of a trail file", 0, kLastSequence);
  } else if (arguments.Accept("EXTRBA")) {
    offset_ = arguments.TakeNumber("a byte's place in the file", 0, INT64_MAX);
  } else {
    return false;
  }
  where_ = where;
  if ((now_ || time_) && (sequence_ || offset_)) {
    throw Error(ErrorCode::kInvalidInput, "this is a second position",
                "give either BEGIN, or EXTSEQNO and EXTRBA", where);
  }
  return true;
}

void PositionOptions::RequireNow() const {
  if (Given() && !now_) {
    throw Error(ErrorCode::kNotSupported,
                fmt::format("an Extract of a log can only BEGIN NOW: {}", kNoEarlierLog),
                std::string(kBeginNowInstead), where_);
  }
}

TrailPosition PositionOptions::Find(const std::filesystem::path& trail, Log& log,
                                    std::optional<std::uint32_t> present_file) const {
  if (now_ || time_) {
    return FindByTime(trail, log);
  }
  const std::optional<std::uint32_t> sequence = sequence_ ? sequence_ : present_file;
  if (!sequence) {
    throw Error(ErrorCode::kInvalidInput, "EXTRBA is a place in one file of the trail",
                "name the file with EXTSEQNO", where_);
  }
  const TrailPosition position{*sequence, offset_.value_or(0)};
  if (Given()) {
    RequireStartOfTransaction(trail, position);
  }
  return position;
}

TrailPosition PositionOptions::FindByTime(const std::filesystem::path& trail, Log& log) const {
  if (time_ && *time_ > Now()) {
    throw Error(ErrorCode::kInvalidInput, "that time is still to come",
                "give an earlier one, or NOW; without a zone, it is local time", where_);
  }
  const std::optional<TrailExtent> extent = ExtentOfTrail(trail);
  const TrailPosition end = extent ? extent->end : TrailPosition();
  const TrailPosition found = extent && time_ ? FindTimeInTrail(trail, *time_, LoadKey) : end;
  if (time_ && found == end) {
    log.Warning(
        fmt::format("{} holds nothing from that time on, so the group starts at its end, and will "
                    "read all that is added to it",
                    trail.native()));
  }
  return found;
}

void RefuseLogPosition(const Cursor& arguments) {
  for (const char* const position : {"EOF", "LSN", "SCN", "LOGNUM", "GTIDSET"}) {
    RefuseOption(arguments, position, kNoEarlierLog, kBeginNowInstead);
  }
}

}  // namespace trailgate
