#include "admin/trail_info_commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "admin/status_views.h"
#include "home/reader_position.h"
#include "model/trail_name.h"
#include "trail/trail_files.h"

namespace trailgate {
namespace {

std::string TakeTrailPattern(Cursor& arguments) {
  if (arguments.AtEnd() || arguments.AcceptSymbol('*')) {
    return "*";
  }
  return arguments.TakeValue("the trail's path").text;
}

bool IsChosenTrail(const std::filesystem::path& pattern, const std::filesystem::path& trail) {
  return SameTrail(pattern, trail) ||
         (HasWildcard(Name{pattern}) &&
          Matches(Name{pattern.lexically_normal()}, trail.lexically_normal().native()));
}

bool IsOwnTrail(const nlohmann::json& view) {
  return view.at("type") == "EXTTRAIL";
}

void AddFiles(const std::filesystem::path& trail, nlohmann::json& view) {
  const std::vector<TrailFileInfo> files = ListTrailFiles(trail);
  std::uint64_t bytes = 0;
  for (const TrailFileInfo& file : files) {
    bytes += file.bytes;
  }
  view["files"] = files.size();
  view["bytes"] = bytes;
}

void AddFilesAndReaders(nlohmann::json& view, const std::vector<Group>& groups) {
  const std::filesystem::path trail = view.at("trail").get<std::string>();
  if (!IsKafkaTrail(trail)) {
    AddFiles(trail, view);
  }
  view["readers"] = nlohmann::json::array();
  for (const Group& group : groups) {
    if (!group.trail.empty() && SameTrail(group.trail, trail)) {
      view["readers"].push_back({{"program", ToString(group.kind)},
                                 {"group", group.name},
                                 {"needed_from", PositionView(trail, NeededFrom(group))}});
    }
  }
}

// Those that this home writes, and then those that it only reads, which another home delivers.
std::vector<nlohmann::json> TrailViews(const std::vector<Group>& groups) {
  std::vector<nlohmann::json> views;
  for (const Group& group : groups) {
    std::ranges::copy(OutputsView(group), std::back_inserter(views));
  }
  for (const Group& group : groups) {
    const auto is_its_trail = [&](const nlohmann::json& view) {
      return IsOwnTrail(view) && SameTrail(view.at("trail").get<std::string>(), group.trail);
    };
    if (!group.trail.empty() && std::ranges::none_of(views, is_its_trail)) {
      views.push_back({{"trail", group.trail.native()}, {"type", "EXTTRAIL"}});
      AddEndOfTrail(group.trail, views.back());
    }
  }
  return views;
}

// Either command shows either kind of trail, as in GoldenGate.
void InfoTrail(const Request& request) {
  const std::string pattern = TakeTrailPattern(request.arguments);
  request.arguments.ExpectEnd();
  const std::vector<Group> groups = ListGroups();
  bool found = false;
  for (nlohmann::json& view : TrailViews(groups)) {
    if (!IsChosenTrail(pattern, view.at("trail").get<std::string>())) {
      continue;
    }
    if (IsOwnTrail(view)) {
      AddFilesAndReaders(view, groups);
    }
    request.reply.Show("trail", std::move(view));
    found = true;
  }
  if (!found) {
    throw Error(ErrorCode::kNotFound, fmt::format("no group has a trail {}", pattern),
                "check the path; a relative one starts at the home folder");
  }
}

}  // namespace

std::span<const Command> TrailInfoCommands() {
  constexpr std::string_view kSummary = "Show where trails end, and who still needs their files";
  static constexpr auto kCommands = std::to_array<Command>({
      {"INFO EXTTRAIL", "[path | *]", kSummary, InfoTrail, Effect::kReads},
      {"INFO RMTTRAIL", "[path | *]", kSummary, InfoTrail, Effect::kReads},
  });
  return kCommands;
}

}  // namespace trailgate
