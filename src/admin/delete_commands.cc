#include "admin/delete_commands.h"

#include <fmt/core.h>

#include <array>
#include <list>

#include "admin/chosen_groups.h"
#include "admin/earlier_start.h"
#include "admin/group_arguments.h"
#include "admin/group_database.h"
#include "base/text.h"
#include "copy/seat.h"
#include "home/group_lock.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

std::vector<Group> FindGroups(const Name& pattern, std::optional<GroupKind> kind) {
  std::vector<Group> groups;
  if (HasWildcard(pattern)) {
    groups = ListGroups();
    std::erase_if(groups, [&](const Group& group) {
      return !Matches(pattern, group.name) || group.kind != kind.value_or(group.kind);
    });
  } else if (const std::optional<Group> group =
                 kind ? FindGroupOfKind(pattern.text, *kind) : FindGroup(pattern.text)) {
    groups.push_back(*group);
  }
  if (groups.empty()) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("{} {} does not exist", kind ? ToString(*kind) : "group", pattern.text),
                "check the group's name, and that this is the right home");
  }
  return groups;
}

// A registration that outlived its Extract would keep the source's log until the disk was full.
void ReleaseFromDatabase(const Request& request, const Group& group) {
  if (ReadsLog(group)) {
    const GroupDatabase database(request, group);
    if (!database.OpenCaptureSetup()->Unregister(RegistrationName(group.name))) {
      request.reply.Info(fmt::format("EXTRACT {} is not registered with database {}.", group.name,
                                     Describe(database.Address())));
    }
  } else if (group.checkpoint_table) {
    const GroupDatabase database(request, group);
    ReleaseCheckpoint(group, *database.OpenTarget(), request.reply);
  }
}

std::string WhatIsLeftBehind(const Group& group) {
  if (group.kind == GroupKind::kReplicat) {
    return fmt::format("the checkpoint of {} stays in the target", group.name);
  }
  return fmt::format("the source keeps its log for {} until you run UNREGISTER EXTRACT {}",
                     RegistrationName(group.name), group.name);
}

void DeleteGroup(const Request& request, const Group& group, bool forced) {
  try {
    ReleaseFromDatabase(request, group);
  } catch (const Error& error) {
    if (!forced) {
      throw Error(error.Code(), error.Cause(),
                  fmt::format("{}; or add ! to delete the group anyway, in which case {}",
                              error.Remedy().empty() ? "correct that" : error.Remedy(),
                              WhatIsLeftBehind(group)),
                  error.Where());
    }
    WarnOf(error, WhatIsLeftBehind(group), request.reply);
  }
  ForgetRegistration(group.name);
  RemoveGroup(group);
  request.reply.Info(fmt::format("Deleted {} {}.", ToString(group.kind), group.name));
}

void DeleteGroups(const Request& request, std::optional<GroupKind> kind) {
  Cursor& arguments = request.arguments;
  arguments.SkipCommas();
  const Name pattern{UpperCase(ParseName(arguments, "a group name").text)};
  const bool forced = AcceptForceAtEnd(arguments);
  if (HasWildcard(pattern) && !forced) {
    RequireConfirmation(request, fmt::format("Delete every group that matches {}?", pattern.text));
  }

  // With every lock taken first, one running group means that none is deleted.
  const std::vector<Group> groups = FindGroups(pattern, kind);
  std::list<GroupLock> locks;
  for (const Group& group : groups) {
    locks.emplace_back(group.name);
  }
  for (const Group& listed : groups) {
    // It may have run, and so gained a checkpoint, before its lock was ours.
    if (const std::optional<Group> group = FindGroupOfKind(listed.name, listed.kind)) {
      DeleteGroup(request, *group, forced);
    }
  }
}

void DeleteExtract(const Request& request) {
  DeleteGroups(request, GroupKind::kExtract);
}

void DeleteReplicat(const Request& request) {
  DeleteGroups(request, GroupKind::kReplicat);
}

void DeleteAnyGroup(const Request& request) {
  request.arguments.Accept("ER");
  DeleteGroups(request, std::nullopt);
}

}  // namespace

std::span<const Command> DeleteCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"DELETE EXTRACT", "group [!]", "Unregister and remove Extracts", DeleteExtract},
      {"DELETE REPLICAT", "group [!]", "Remove Replicats and their checkpoints", DeleteReplicat},
      {"DELETE", "[ER] group [!]", "Remove groups of either kind", DeleteAnyGroup},
  });
  return kCommands;
}

}  // namespace trailgate
