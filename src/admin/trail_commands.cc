#include "admin/trail_commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "admin/group_arguments.h"
#include "home/group_lock.h"
#include "model/trail_name.h"
#include "remote/trail_claim.h"

namespace trailgate {
namespace {

constexpr std::uint64_t kMostMegabytes = 1'000'000;

struct TrailArguments {
  std::filesystem::path path;
  bool remote = false;
  // Empty if it was left out.
  std::string extract;
  std::optional<std::uint32_t> megabytes;

  [[nodiscard]] std::string_view Keyword() const { return remote ? "RMTTRAIL" : "EXTTRAIL"; }

  [[nodiscard]] auto FindIn(std::vector<Group::Trail>& trails) const {
    return std::ranges::find_if(trails, [&](const Group::Trail& trail) {
      return trail.remote == remote && SameTrail(trail.path, path);
    });
  }
};

TrailArguments ParseTrailArguments(Cursor& arguments, bool remote) {
  TrailArguments trail{.path = ParseTrailPath(arguments), .remote = remote};
  while (!arguments.AtEnd()) {
    if (arguments.Accept("EXTRACT") || arguments.Accept("EXT")) {
      trail.extract = ParseGroupName(arguments);
    } else if (arguments.Accept("MEGABYTES")) {
      trail.megabytes = arguments.TakeNumber("the size of a trail file", 1, kMostMegabytes);
    } else {
      throw arguments.UnknownOption(std::to_array<std::string_view>({"EXTRACT", "MEGABYTES"}));
    }
  }
  if (IsKafkaTrail(trail.path) && remote) {
    throw Error(ErrorCode::kInvalidInput, "RMTTRAIL cannot name a Kafka topic",
                "write EXTTRAIL for a trail in Kafka");
  }
  if (IsKafkaTrail(trail.path) && trail.megabytes) {
    throw Error(ErrorCode::kInvalidInput, "a trail in Kafka has no files to size",
                "leave MEGABYTES out; the topic's retention says how much is kept");
  }
  return trail;
}

template <bool Remote>
void AddTrail(const Request& request) {
  const TrailArguments trail = ParseTrailArguments(request.arguments, Remote);
  if (trail.extract.empty()) {
    throw request.arguments.Unexpected(
        "EXTRACT", fmt::format("write ADD {} path, EXTRACT group", trail.Keyword()));
  }
  const GroupLock lock(trail.extract);
  Group group = RequireGroupOfKind(trail.extract, GroupKind::kExtract);
  const std::optional<Group> writer = Remote ? std::nullopt : FindWriter(trail.path);
  if (writer && writer->name != group.name) {
    throw Error(ErrorCode::kInUse,
                fmt::format("EXTRACT {} writes {} already", writer->name, trail.path.native()),
                "give each Extract a trail of its own");
  }
  if (!Remote && IsPump(group) && SameTrail(group.trail, trail.path)) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("EXTRACT {} would write the trail that it reads", group.name),
                "choose another path");
  }
  if (!Remote) {
    remote::RequireNoSender(trail.path);
  }
  const auto known = trail.FindIn(group.trails);
  Group::Trail& added =
      known == group.trails.end()
          ? group.trails.emplace_back(Group::Trail{.path = trail.path, .remote = Remote})
          : *known;
  // The same topic may come with other brokers or properties.
  if (IsKafkaTrail(trail.path)) {
    added.path = trail.path;
  }
  added.megabytes = trail.megabytes.value_or(added.megabytes);
  SaveGroup(group);
  request.reply.Info(fmt::format("{} added.", trail.Keyword()));
}

// Two Extracts may write the same path in different homes.
std::string FindOwner(const TrailArguments& trail) {
  std::vector<std::string> owners;
  for (Group& group : ListGroups()) {
    if ((trail.extract.empty() || trail.extract == group.name) &&
        trail.FindIn(group.trails) != group.trails.end()) {
      owners.push_back(group.name);
    }
  }
  if (owners.size() > 1) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("both {} and {} have {}", owners[0], owners[1], trail.path.native()),
                "add EXTRACT and the group's name");
  }
  if (owners.empty()) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("{} {} has not been added{}{}", trail.Keyword(), trail.path.native(),
                            trail.extract.empty() ? "" : " to ", trail.extract),
                fmt::format("INFO {} * lists the trails", trail.Keyword()));
  }
  return owners.front();
}

void ChangeTrail(const TrailArguments& trail, const auto& change) {
  const std::string owner = FindOwner(trail);
  const GroupLock lock(owner);
  Group group = RequireGroupOfKind(owner, GroupKind::kExtract);
  if (const auto found = trail.FindIn(group.trails); found != group.trails.end()) {
    change(group.trails, found);
  }
  SaveGroup(group);
}

template <bool Remote>
void AlterTrail(const Request& request) {
  const TrailArguments trail = ParseTrailArguments(request.arguments, Remote);
  if (!trail.megabytes) {
    throw request.arguments.Unexpected("MEGABYTES", "give the new size of the trail's files");
  }
  ChangeTrail(trail,
              [size = *trail.megabytes](auto& /*trails*/, auto found) { found->megabytes = size; });
  request.reply.Info(fmt::format("{} altered.", trail.Keyword()));
}

template <bool Remote>
void DeleteTrail(const Request& request) {
  const TrailArguments trail = ParseTrailArguments(request.arguments, Remote);
  ChangeTrail(trail, [](auto& trails, auto found) { trails.erase(found); });
  request.reply.Info(fmt::format("Deleted {} {}. Its {} stay.", trail.Keyword(),
                                 trail.path.native(),
                                 IsKafkaTrail(trail.path) ? "messages" : "files"));
}

}  // namespace

std::span<const Command> TrailCommands() {
  constexpr std::string_view kAdd = "path, EXTRACT group [, MEGABYTES n]";
  constexpr std::string_view kAlter = "path [, EXTRACT group], MEGABYTES n";
  constexpr std::string_view kDelete = "path [, EXTRACT group]";
  static constexpr auto kCommands = std::to_array<Command>({
      {"ADD EXTTRAIL", kAdd, "Give an Extract a trail", AddTrail<false>},
      {"ADD RMTTRAIL", kAdd, "Give an Extract a trail in another home", AddTrail<true>},
      {"ALTER EXTTRAIL", kAlter, "Set the size of a trail's files", AlterTrail<false>},
      {"ALTER RMTTRAIL", kAlter, "Set the size of a remote trail's files", AlterTrail<true>},
      {"DELETE EXTTRAIL", kDelete, "Take a trail from its Extract", DeleteTrail<false>},
      {"DELETE RMTTRAIL", kDelete, "Take a remote trail from its Extract", DeleteTrail<true>},
  });
  return kCommands;
}

}  // namespace trailgate
