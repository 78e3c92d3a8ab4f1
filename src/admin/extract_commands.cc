#include "admin/extract_commands.h"

#include <fmt/core.h>

#include <array>

#include "admin/begin_capture.h"
#include "admin/earlier_start.h"
#include "admin/group_arguments.h"
#include "admin/group_database.h"
#include "admin/read_position.h"
#include "copy/left_out_columns.h"
#include "home/group_lock.h"
#include "home/hold.h"
#include "home/layout.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

// An Extract may be registered before it is added.
Group ParseRegisteredExtract(Cursor& arguments) {
  const Group unsaved = ParseNewGroup(arguments, GroupKind::kExtract);
  // These say nothing that the group's login does not.
  if (arguments.Accept("WITH")) {
    arguments.Accept("DATABASE");
    std::ignore = ParseName(arguments, "the database's name");
  } else if (arguments.Accept("DATABASE") && arguments.Accept("CONTAINER")) {
    std::ignore = ParseColumnList(arguments);
  } else {
    arguments.Accept("LOGRETENTION");
  }
  arguments.ExpectEnd();
  return FindGroupOfKind(unsaved.name, GroupKind::kExtract).value_or(unsaved);
}

bool SaidThatItNeedsNoLog(const Request& request, const Group& group) {
  if (!ReadsLog(group)) {
    request.reply.Info(fmt::format("EXTRACT {} reads {}, so no database keeps a log for it.",
                                   group.name, group.is_task ? "tables" : "a trail"));
  }
  return !ReadsLog(group);
}

[[noreturn]] void RefuseExtractOption(const Cursor& arguments) {
  constexpr auto kOptions =
      std::to_array<std::string_view>({"TRANLOG", "EXTTRAILSOURCE", "BEGIN", "EXTSEQNO", "EXTRBA",
                                       "INTEGRATED", "SOURCEISTABLE", "PARAMS", "REPORT", "DESC"});
  RefuseLogPosition(arguments);
  throw arguments.UnknownOption(kOptions);
}

Group ParseNewExtract(const Request& request) {
  Cursor& arguments = request.arguments;
  Group group = ParseNewGroup(arguments, GroupKind::kExtract);
  bool reads_log = false;
  PositionOptions position;
  while (!arguments.AtEnd()) {
    // VAM is what older releases of GoldenGate call the reader of MySQL's log.
    if (arguments.Accept("TRANLOG") || arguments.Accept("VAM")) {
      reads_log = true;
    } else if (arguments.Accept("EXTTRAILSOURCE")) {
      group.trail = ParseTrailPath(arguments);
    } else if (arguments.Accept("SOURCEISTABLE")) {
      group.is_task = true;
    } else if (arguments.Accept("THREADS")) {
      // They count the logs of an Oracle cluster.
      arguments.TakeNumber("a number of threads", 1, UINT32_MAX);
    } else if (!position.Accept(arguments) && !arguments.Accept("INTEGRATED") &&
               !AcceptCommonOption(arguments, group)) {
      RefuseExtractOption(arguments);
    }
  }
  if (group.is_task) {
    if (reads_log || IsPump(group) || position.Given()) {
      throw Error(ErrorCode::kInvalidInput, "a load reads tables, and no log or trail",
                  fmt::format("write ADD EXTRACT {}, SOURCEISTABLE", group.name));
    }
    return group;
  }
  if (IsPump(group) && reads_log) {
    throw Error(ErrorCode::kInvalidInput, "an Extract reads a log or a trail, and not both",
                "remove TRANLOG or EXTTRAILSOURCE");
  }
  if (IsPump(group)) {
    group.first_read = position.Find(group.trail, request.reply);
    return group;
  }
  position.RequireNow();
  if (!reads_log || !position.Given()) {
    throw arguments.Unexpected(reads_log ? "BEGIN NOW" : "TRANLOG",
                               fmt::format("write ADD EXTRACT {}, TRANLOG, BEGIN NOW", group.name));
  }
  return group;
}

void RegisterExtract(const Request& request) {
  const Group group = ParseRegisteredExtract(request.arguments);
  if (SaidThatItNeedsNoLog(request, group)) {
    return;
  }
  const GroupDatabase database(request, group);
  const std::unique_ptr<CaptureSetup> setup = database.OpenCaptureSetup();
  const bool is_new = !setup->Held(RegistrationName(group.name));
  const SourcePosition position = setup->Register(RegistrationName(group.name));
  if (is_new && !FindGroup(group.name)) {
    RememberRegistration(group.name, position);
  }
  request.reply.Info(fmt::format("EXTRACT {} successfully registered with database {}.", group.name,
                                 Describe(database.Address())));
}

void UnregisterExtract(const Request& request) {
  const Group group = ParseRegisteredExtract(request.arguments);
  if (SaidThatItNeedsNoLog(request, group)) {
    return;
  }
  const GroupLock lock(group.name);
  const GroupDatabase database(request, group);
  ForgetRegistration(group.name);
  const bool was_registered = database.OpenCaptureSetup()->Unregister(RegistrationName(group.name));
  request.reply.Info(
      fmt::format("EXTRACT {} {} database {}.", group.name,
                  was_registered ? "successfully unregistered from" : "is not registered with",
                  Describe(database.Address())));
}

void AddExtract(const Request& request) {
  std::optional<Hold> hold(Chore::kPurging);
  Group group = ParseNewExtract(request);
  const GroupLock lock(group.name);
  RequireNameIsFree(group.name);
  if (!ReadsLog(group)) {
    SaveGroup(group);
    request.reply.Info("EXTRACT added.");
    return;
  }
  // Registering may take long, and concerns no trail.
  hold.reset();
  const GroupDatabase database(request, group);
  const std::unique_ptr<CaptureSetup> setup = database.OpenCaptureSetup();
  const std::optional<GroupSettings>& settings = database.Settings();
  // Logging comes first, so that every change after the starting position is in the log.
  if (settings) {
    try {
      setup->EnableLogging(SelectionOf(*settings));
    } catch (const Error& error) {
      WarnOf(error, "not all tables of the parameter file are logged yet", request.reply);
    }
    try {
      LeftOutColumns(*settings).SavePresentTables(*setup);
    } catch (const Error& error) {
      WarnOf(error, "COLSEXCEPT notices no rename before the first start", request.reply);
    }
  }
  group.begin = BeginCapture(group.name, settings ? &*settings : nullptr, *setup, request.reply);
  SaveGroup(group);
  request.reply.Info("EXTRACT added.");
}

}  // namespace

std::span<const Command> ExtractCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"REGISTER EXTRACT", "group [DATABASE]", "Have the source keep its log for an Extract",
       RegisterExtract},
      {"UNREGISTER EXTRACT", "group [DATABASE]", "Let the source discard that log",
       UnregisterExtract},
      {"ADD EXTRACT",
       "group, [INTEGRATED] TRANLOG, BEGIN NOW | EXTTRAILSOURCE path [, BEGIN NOW | BEGIN time | "
       "EXTSEQNO n, EXTRBA n] | SOURCEISTABLE [, PARAMS path] [, REPORT path] [, DESC 'text']",
       "Create an Extract that captures all that is committed from now on, a pump, or a load task",
       AddExtract},
  });
  return kCommands;
}

}  // namespace trailgate
