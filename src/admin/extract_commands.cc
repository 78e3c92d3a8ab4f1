#include "admin/extract_commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "admin/group_arguments.h"
#include "admin/group_database.h"
#include "home/group_lock.h"

namespace trailgate {
namespace {

constexpr std::uint64_t kMostMegabytes = 1'000'000;
constexpr std::string_view kNoEarlierLog =
    "the source keeps no log from before an Extract is registered";

// An Extract may be registered before it is added.
Group ParseRegisteredExtract(Cursor& arguments) {
  const Group unsaved = ParseNewGroup(arguments, GroupKind::kExtract);
  arguments.Accept("DATABASE");
  arguments.ExpectEnd();
  return FindGroupOfKind(unsaved.name, GroupKind::kExtract).value_or(unsaved);
}

bool SaidThatItIsAPump(const Request& request, const Group& group) {
  if (IsPump(group)) {
    request.reply.Info(
        fmt::format("EXTRACT {} reads a trail, so no database keeps a log for it.", group.name));
  }
  return IsPump(group);
}

[[noreturn]] void RefuseExtractOption(const Cursor& arguments) {
  constexpr auto kOptions =
      std::to_array<std::string_view>({"TRANLOG", "BEGIN", "INTEGRATED", "PARAMS", "DESC"});
  for (const char* const position : {"EOF", "LSN", "SCN", "EXTSEQNO", "LOGNUM", "GTIDSET"}) {
    RefuseOption(arguments, position, kNoEarlierLog, "write BEGIN NOW");
  }
  RefuseOption(arguments, "SOURCEISTABLE", "an Extract reads a log or a trail",
               "write TRANLOG, BEGIN NOW");
  throw arguments.UnknownOption(kOptions);
}

Group ParseNewExtract(Cursor& arguments) {
  Group group = ParseNewGroup(arguments, GroupKind::kExtract);
  bool reads_log = false;
  bool begins_now = false;
  while (!arguments.AtEnd()) {
    if (arguments.Accept("TRANLOG")) {
      reads_log = true;
    } else if (arguments.Accept("EXTTRAILSOURCE")) {
      group.trail = ParseTrailPath(arguments);
    } else if (arguments.Accept("BEGIN")) {
      begins_now = arguments.Accept("NOW");
      if (!begins_now) {
        throw Error(ErrorCode::kNotSupported,
                    fmt::format("an Extract can only BEGIN NOW: {}", kNoEarlierLog),
                    "write BEGIN NOW, and copy the earlier rows", arguments.Peek().where);
      }
    } else if (!arguments.Accept("INTEGRATED") && !AcceptCommonOption(arguments, group)) {
      RefuseExtractOption(arguments);
    }
  }
  if (!IsPump(group) && (!reads_log || !begins_now)) {
    throw arguments.Unexpected(reads_log ? "BEGIN NOW" : "TRANLOG",
                               fmt::format("write ADD EXTRACT {}, TRANLOG, BEGIN NOW", group.name));
  }
  return group;
}

void RequireTrailIsFree(const std::filesystem::path& trail, const Group& extract) {
  const auto is_it = [&](const Group::Trail& written) {
    return !written.remote && SameTrail(written.path, trail);
  };
  for (const Group& other : ListGroups()) {
    if (other.name != extract.name && std::ranges::any_of(other.trails, is_it)) {
      throw Error(ErrorCode::kInUse,
                  fmt::format("EXTRACT {} writes {} already", other.name, trail.native()),
                  "give each Extract a trail of its own");
    }
  }
}

void RegisterExtract(const Request& request) {
  const Group group = ParseRegisteredExtract(request.arguments);
  if (SaidThatItIsAPump(request, group)) {
    return;
  }
  const GroupDatabase database(request, group);
  database.OpenCaptureSetup()->Register(RegistrationName(group.name));
  request.reply.Info(fmt::format("EXTRACT {} successfully registered with database {}.", group.name,
                                 Describe(database.Address())));
}

void UnregisterExtract(const Request& request) {
  const Group group = ParseRegisteredExtract(request.arguments);
  if (SaidThatItIsAPump(request, group)) {
    return;
  }
  const GroupLock lock(group.name);
  const GroupDatabase database(request, group);
  const bool was_registered = database.OpenCaptureSetup()->Unregister(RegistrationName(group.name));
  request.reply.Info(
      fmt::format("EXTRACT {} {} database {}.", group.name,
                  was_registered ? "successfully unregistered from" : "is not registered with",
                  Describe(database.Address())));
}

void AddExtract(const Request& request) {
  Group group = ParseNewExtract(request.arguments);
  const GroupLock lock(group.name);
  RequireNameIsFree(group.name);
  if (IsPump(group)) {
    SaveGroup(group);
    request.reply.Info("EXTRACT added.");
    return;
  }
  const GroupDatabase database(request, group);
  const std::unique_ptr<CaptureSetup> setup = database.OpenCaptureSetup();
  // Logging comes first, so that every change after the starting position is in the log.
  if (const std::optional<GroupSettings>& settings = database.Settings()) {
    try {
      setup->EnableLogging(SelectionOf(*settings));
    } catch (const Error& error) {
      WarnOf(error, "not all tables of the parameter file are logged yet", request.reply);
    }
  }
  group.begin = setup->Register(RegistrationName(group.name));
  SaveGroup(group);
  request.reply.Info("EXTRACT added.");
}

void AddTrail(const Request& request, bool remote) {
  Cursor& arguments = request.arguments;
  const std::filesystem::path trail = ParseTrailPath(arguments);
  std::string name;
  std::optional<std::uint64_t> megabytes;
  while (!arguments.AtEnd()) {
    if (arguments.Accept("EXTRACT") || arguments.Accept("EXT")) {
      name = ParseGroupName(arguments);
    } else if (arguments.Accept("MEGABYTES")) {
      megabytes = arguments.TakeNumber("the size of a trail file", 1, kMostMegabytes);
    } else {
      throw arguments.UnknownOption(std::to_array<std::string_view>({"EXTRACT", "MEGABYTES"}));
    }
  }
  if (name.empty()) {
    throw arguments.Unexpected("EXTRACT", "write ADD EXTTRAIL path, EXTRACT group");
  }

  const GroupLock lock(name);
  std::optional<Group> group = FindGroupOfKind(name, GroupKind::kExtract);
  if (!group) {
    throw Error(ErrorCode::kNotFound, fmt::format("EXTRACT {} does not exist", name),
                fmt::format("first run ADD EXTRACT {}, TRANLOG, BEGIN NOW", name));
  }
  if (!remote) {
    RequireTrailIsFree(trail, *group);
  }
  std::vector<Group::Trail>& trails = group->trails;
  const auto known = std::ranges::find_if(trails, [&](const Group::Trail& written) {
    return written.remote == remote && SameTrail(written.path, trail);
  });
  Group::Trail& added = known == trails.end()
                            ? trails.emplace_back(Group::Trail{.path = trail, .remote = remote})
                            : *known;
  added.megabytes = static_cast<std::uint32_t>(megabytes.value_or(added.megabytes));
  SaveGroup(*group);
  request.reply.Info(remote ? "RMTTRAIL added." : "EXTTRAIL added.");
}

void AddExtTrail(const Request& request) {
  AddTrail(request, false);
}

void AddRmtTrail(const Request& request) {
  AddTrail(request, true);
}

}  // namespace

std::span<const Command> ExtractCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"REGISTER EXTRACT", "group [DATABASE]", "Have the source keep its log for an Extract",
       RegisterExtract},
      {"UNREGISTER EXTRACT", "group [DATABASE]", "Let the source discard that log",
       UnregisterExtract},
      {"ADD EXTRACT", "group, [INTEGRATED] TRANLOG, BEGIN NOW [, PARAMS path] [, DESC 'text']",
       "Create an Extract that captures all that is committed from now on", AddExtract},
      {"ADD EXTTRAIL", "path, EXTRACT group [, MEGABYTES n]", "Give an Extract a trail",
       AddExtTrail},
      {"ADD RMTTRAIL", "path, EXTRACT group [, MEGABYTES n]",
       "Give an Extract a trail in another home", AddRmtTrail},
  });
  return kCommands;
}

}  // namespace trailgate
