#include "admin/alter_commands.h"

#include <fmt/core.h>

#include <array>

#include "admin/accept_change.h"
#include "admin/group_arguments.h"
#include "admin/reposition.h"
#include "home/group_lock.h"
#include "model/trail_name.h"
#include "trail/trail_files.h"

namespace trailgate {
namespace {

struct Alteration {
  Move move;
  bool rolls_over = false;
  void (*accept)(const Group&, Log&) = nullptr;
};

// A topic may be reached through other brokers. If it is another trail, the next start says so.
void TakeOwnTrail(Cursor& arguments, Group& group) {
  const Location where = arguments.Peek().where;
  const std::filesystem::path trail = ParseTrailPath(arguments);
  if (IsKafkaTrail(trail) && IsKafkaTrail(group.trail) &&
      TopicOfTrail(trail) == TopicOfTrail(group.trail)) {
    group.trail = trail;
  } else if (!SameTrail(trail, group.trail)) {
    throw Error(ErrorCode::kNotSupported, "a group's checkpoint belongs to the trail that it reads",
                "to read another, delete the group and add it again", where);
  }
}

// Options that only change what is stored go straight into `group`.
Alteration ParseAlteration(Cursor& arguments, Group& group) {
  constexpr auto kOptions = std::to_array<std::string_view>(
      {"BEGIN", "EXTSEQNO", "EXTRBA", "ETROLLOVER", "PARAMS", "REPORT", "DESC",
       "NOFILTERDUPTRANSACTIONS", "ACCEPTCHANGE"});
  const bool is_extract = group.kind == GroupKind::kExtract;
  if (arguments.AtEnd()) {
    throw arguments.Unexpected("what to alter", "HELP ALTER lists the options");
  }
  Alteration alteration;
  while (!arguments.AtEnd()) {
    if (is_extract && arguments.Accept("ETROLLOVER")) {
      alteration.rolls_over = true;
    } else if (!is_extract && arguments.Accept("ACCEPTCHANGE")) {
      alteration.accept = arguments.Accept("ALL") ? AcceptAllChanges : AcceptChange;
    } else if (arguments.Accept("NOFILTERDUPTRANSACTIONS")) {
      alteration.move.repeats = true;
    } else if (arguments.Accept("EXTTRAIL") || arguments.Accept("EXTTRAILSOURCE")) {
      TakeOwnTrail(arguments, group);
    } else if (!(is_extract && arguments.Accept("TRANLOG")) &&
               !alteration.move.to.Accept(arguments) && !AcceptCommonOption(arguments, group)) {
      RefuseLogPosition(arguments);
      throw arguments.UnknownOption(kOptions);
    }
  }
  if (alteration.move.repeats && !alteration.move.to.Given()) {
    throw arguments.Unexpected("a position", "add BEGIN, or EXTSEQNO and EXTRBA");
  }
  return alteration;
}

void RollOver(const Group& group, Log& reply) {
  for (const Group::Trail& trail : group.trails) {
    const std::optional<std::uint32_t> sequence =
        trail.remote ? std::nullopt : RollOverTrail(trail.path);
    reply.Info(sequence ? fmt::format("Trail {} goes on in file {}; its readers will follow.",
                                      trail.path.native(), *sequence)
                        : fmt::format("Trail {} gets a new file when {} starts.",
                                      trail.path.native(), group.name));
  }
}

void AlterGroup(const Request& request, std::optional<GroupKind> kind) {
  const std::string name = ParseGroupName(request.arguments);
  const GroupLock lock(name);
  Group group = RequireGroupOfKind(name, kind);
  const Alteration alteration = ParseAlteration(request.arguments, group);
  if (alteration.accept != nullptr) {
    alteration.accept(group, request.reply);
  }
  if (alteration.move.to.Given()) {
    Reposition(request, alteration.move, group);
  } else {
    SaveGroup(group);
  }
  if (alteration.rolls_over) {
    RollOver(group, request.reply);
  }
  request.reply.Info(fmt::format("{} altered.", ToString(group.kind)));
}

void AlterExtract(const Request& request) {
  AlterGroup(request, GroupKind::kExtract);
}

void AlterReplicat(const Request& request) {
  AlterGroup(request, GroupKind::kReplicat);
}

void AlterAnyGroup(const Request& request) {
  AlterGroup(request, std::nullopt);
}

}  // namespace

std::span<const Command> AlterCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"ALTER EXTRACT",
       "group [, BEGIN NOW | BEGIN time | EXTSEQNO n, EXTRBA n] [, NOFILTERDUPTRANSACTIONS] "
       "[, ETROLLOVER] [, PARAMS path] [, REPORT path] [, DESC 'text']",
       "Reposition or change a stopped Extract", AlterExtract},
      {"ALTER REPLICAT",
       "group [, BEGIN NOW | BEGIN time | EXTSEQNO n, EXTRBA n] [, NOFILTERDUPTRANSACTIONS] "
       "[, ACCEPTCHANGE [ALL]] [, PARAMS path] [, REPORT path] [, DESC 'text']",
       "Reposition or change a stopped Replicat", AlterReplicat},
      {"ALTER", "group, options", "Alter a group of either kind", AlterAnyGroup},
  });
  return kCommands;
}

}  // namespace trailgate
