#include "remote/trail_claim.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/file.h"
#include "home/group.h"
#include "home/state_file.h"
#include "remote/client.h"

namespace trailgate::remote {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTrailFolder = "dirdat";
constexpr std::size_t kLongestWrittenPath = 1000;
constexpr std::size_t kLongestTrailPath = 200;
constexpr std::string_view kDigits = "0123456789";
constexpr std::size_t kSequenceDigits = 9;

Error Outside(std::string_view written, std::string_view why) {
  return {ErrorCode::kInvalidInput,
          fmt::format("a sender may not write trail {}: {}", Printable(written), why),
          "name a trail under dirdat/, such as ./dirdat/rt, in RMTTRAIL and ADD RMTTRAIL"};
}

// Follows links. Empty if that fails.
fs::path RealPath(const fs::path& path) {
  std::error_code failure;
  return fs::weakly_canonical(fs::current_path() / path, failure);
}

bool HasDotDot(const fs::path& path) {
  return std::ranges::any_of(path, [](const fs::path& part) { return part == ".."; });
}

// A folder of such a name would stand in the way of another trail's next file.
bool LooksLikeTrailFile(const std::string& name) {
  const std::size_t stem = name.find_last_not_of(kDigits) + 1;
  return name.find('.') != std::string::npos || name.size() - stem >= kSequenceDigits;
}

void CheckFolders(std::string_view written, const fs::path& trail) {
  for (fs::path folder = trail.parent_path(); !folder.empty() && !PathExists(folder);
       folder = folder.parent_path()) {
    if (LooksLikeTrailFile(folder.filename())) {
      throw Outside(written, "its folder does not exist, and is named like a trail's file");
    }
  }
}

void CheckFiles(std::string_view written, const fs::path& trail) {
  const std::string prefix = trail.filename();
  for (const std::string& name : ListFolder(trail.parent_path())) {
    std::error_code gone;
    if (name.starts_with(prefix) && LooksLikeTrailFile(name.substr(prefix.size())) &&
        fs::is_symlink(trail.parent_path() / name, gone)) {
      throw Outside(written, fmt::format("{} is a symbolic link", Printable(name)));
    }
  }
}

fs::path OwnerRecordPath(const fs::path& trail) {
  return trail.native() + ".sender";
}

std::string HowToHandOver(const fs::path& trail) {
  return fmt::format("remove {} in the receiving home", OwnerRecordPath(trail).native());
}

std::optional<TrailOwner> FindSender(const fs::path& trail) {
  const fs::path record = OwnerRecordPath(trail);
  if (!PathExists(record)) {
    return std::nullopt;
  }
  const nlohmann::json state = ReadStateFile(record, HowToHandOver(trail));
  return TrailOwner{state.at("fingerprint"), state.at("group")};
}

Error OwnedBySender(const fs::path& trail, const TrailOwner& owner, std::string_view home) {
  return {
      ErrorCode::kFenced,
      fmt::format("trail {} belongs to Extract {} of {} home", trail.native(), owner.group, home),
      "give this Extract a trail of its own; or, if that one is gone for good, " +
          HowToHandOver(trail)};
}

}  // namespace

fs::path ConfinedTrailPath(std::string_view written) {
  if (written.size() > kLongestWrittenPath || written.find('\0') != std::string_view::npos) {
    throw Outside(written, "that is not a path");
  }
  const fs::path path(written);
  // dirdat itself may be a link: that is how its owner puts trails on another disk.
  const fs::path below = RealPath(path.parent_path()).lexically_relative(RealPath(kTrailFolder));
  if (HasDotDot(path) || below.empty() || HasDotDot(below) || !path.has_filename() ||
      path.filename() == ".") {
    throw Outside(written, "it is not under the receiving home's dirdat/");
  }
  fs::path trail = (kTrailFolder / below / path.filename()).lexically_normal();
  if (trail.native().size() > kLongestTrailPath || Printable(trail.native()) != trail.native()) {
    throw Outside(written, fmt::format("it must be at most {} characters of printable ASCII",
                                       kLongestTrailPath));
  }
  CheckFolders(written, trail);
  CheckFiles(written, trail);
  return trail;
}

void ClaimTrail(const fs::path& trail, const TrailOwner& owner) {
  if (const std::optional<Group> local = FindWriter(trail)) {
    throw Error(
        ErrorCode::kFenced,
        fmt::format("trail {} belongs to that home's own Extract {}", trail.native(), local->name),
        "give this Extract a remote trail of its own");
  }
  const std::optional<TrailOwner> recorded = FindSender(trail);
  if (!recorded) {
    WriteStateFile(OwnerRecordPath(trail),
                   {{"fingerprint", owner.fingerprint}, {"group", owner.group}});
  } else if (*recorded != owner) {
    throw OwnedBySender(trail, *recorded,
                        recorded->fingerprint == owner.fingerprint ? "the sending" : "another");
  }
}

void RequireNoSender(const fs::path& trail) {
  if (const std::optional<TrailOwner> sender = FindSender(trail)) {
    throw OwnedBySender(trail, *sender, "a sending");
  }
}

}  // namespace trailgate::remote
