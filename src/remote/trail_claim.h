#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// Which trails of this home a sender may write.
namespace trailgate::remote {

struct TrailOwner {
  // Of the sending home.
  std::string fingerprint;
  std::string group;

  bool operator==(const TrailOwner&) const = default;
};

// The one spelling, dirdat/..., of a trail as a sender wrote it. Throws kInvalidInput if the path
// or any of the trail's files leads elsewhere.
[[nodiscard]] std::filesystem::path ConfinedTrailPath(std::string_view written);

// Records `owner` in <trail>.sender. Throws kFenced if the trail belongs to another sender, even
// one that is stopped, or to an Extract of this home.
void ClaimTrail(const std::filesystem::path& trail, const TrailOwner& owner);

// Throws kFenced if a sender has claimed the trail.
void RequireNoSender(const std::filesystem::path& trail);

}  // namespace trailgate::remote
