#include "admin/replicat_commands.h"

#include <fmt/core.h>

#include <array>

#include "admin/group_arguments.h"
#include "admin/read_position.h"
#include "home/group_lock.h"
#include "home/hold.h"
#include "params/load.h"
#include "params/load_statements.h"
#include "params/options.h"
#include "params/parallel_statements.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

[[noreturn]] void RefuseReplicatOption(const Cursor& arguments) {
  constexpr auto kOptions = std::to_array<std::string_view>(
      {"EXTTRAIL", "EXTFILE", "SPECIALRUN", "CHECKPOINTTABLE", "BEGIN", "EXTSEQNO", "EXTRBA",
       "PARAMS", "REPORT", "DESC", "PARALLEL", "INTEGRATED", "COORDINATED", "MAXTHREADS"});
  RefuseOption(arguments, "NODBCHECKPOINT",
               "only a checkpoint that commits with the rows applies each exactly once",
               "remove it; Replicat creates the table when it first starts");
  throw arguments.UnknownOption(kOptions);
}

Group ParseNewReplicat(const Request& request) {
  Cursor& arguments = request.arguments;
  Group group = ParseNewGroup(arguments, GroupKind::kReplicat);
  PositionOptions position;
  while (!arguments.AtEnd()) {
    if (arguments.Accept("EXTTRAIL")) {
      group.trail = ParseTrailPath(arguments);
    } else if (arguments.Accept("EXTFILE")) {
      group.trail = WithoutFirstSequence(ParseTrailPath(arguments));
    } else if (arguments.Accept("SPECIALRUN")) {
      group.is_task = true;
    } else if (arguments.Accept("CHECKPOINTTABLE")) {
      group.requested_checkpoint_table = ParseSingleTable(arguments);
    } else if (AcceptOneOf(arguments, "INTEGRATED PARALLEL COORDINATED")) {
      group.is_parallel = true;
    } else if (arguments.Accept("MAXTHREADS")) {
      group.is_parallel = true;
      group.most_threads = TakeThreadCount(arguments);
    } else if (!position.Accept(arguments) && !AcceptCommonOption(arguments, group)) {
      RefuseReplicatOption(arguments);
    }
  }
  if (group.is_task) {
    if (!group.trail.empty() || position.Given()) {
      throw Error(ErrorCode::kInvalidInput, "a task takes no trail or position from ADD",
                  "name its file with EXTFILE in its parameter file, or leave out SPECIALRUN");
    }
    return group;
  }
  if (group.trail.empty()) {
    throw arguments.Unexpected(
        "EXTTRAIL", fmt::format("write ADD REPLICAT {}, EXTTRAIL ./dirdat/aa", group.name));
  }
  group.first_read = position.Find(group.trail, request.reply);
  return group;
}

void AddReplicat(const Request& request) {
  const Hold hold(Chore::kPurging);
  Group group = ParseNewReplicat(request);
  if (!group.requested_checkpoint_table) {
    group.requested_checkpoint_table = LoadGlobals().checkpoint_table;
  }
  const GroupLock lock(group.name);
  RequireNameIsFree(group.name);
  SaveGroup(group);
  request.reply.Info("REPLICAT added.");
}

}  // namespace

std::span<const Command> ReplicatCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"ADD REPLICAT",
       "group [, PARALLEL | INTEGRATED | COORDINATED [MAXTHREADS n]], "
       "EXTTRAIL path | EXTFILE path | SPECIALRUN [, CHECKPOINTTABLE table] "
       "[, BEGIN NOW | BEGIN time | EXTSEQNO n, EXTRBA n] "
       "[, PARAMS path] [, REPORT path] [, DESC 'text']",
       "Create a Replicat that applies a trail, from its start unless told otherwise; or a load "
       "task",
       AddReplicat},
  });
  return kCommands;
}

}  // namespace trailgate
