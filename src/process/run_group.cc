#include "process/run_group.h"

#include <fmt/core.h>
#include <malloc.h>

#include <cstdlib>
#include <filesystem>

#include "base/file.h"
#include "home/csn_skip.h"
#include "home/cutover_record.h"
#include "home/endpoints.h"
#include "home/group_lock.h"
#include "home/group_monitor.h"
#include "home/report.h"
#include "home/settings_of_group.h"
#include "home/silent_monitor.h"
#include "params/load.h"
#include "process/load/forms.h"
#include "process/parameter_info.h"
#include "process/purge/background_purge.h"
#include "process/running_group.h"

namespace trailgate {
namespace {

class TerminalLog : public Log {
 public:
  void Info(std::string_view message) override { fmt::print(stderr, "{}\n", message); }
  void Warning(std::string_view message) override { fmt::print(stderr, "warning: {}\n", message); }
};

Group RequireGroup(const std::string& name) {
  if (std::optional<Group> group = FindGroup(name)) {
    return *group;
  }
  // A mistake in the file is the first thing to mend, so it is the one to report.
  const std::filesystem::path file = DefaultParameterFile(name);
  std::string command = "ADD EXTRACT or ADD REPLICAT";
  if (PathExists(file)) {
    command = fmt::format("ADD {}", ToString(LoadGroupSettings(file, LoadGlobals()).kind));
  }
  throw Error(
      ErrorCode::kNotFound, fmt::format("this home has no group {}", name),
      fmt::format("add it with {} in the shell, or name another home with --home", command));
}

void ApplyEnvironment(const GroupSettings& settings) {
  for (const auto& [name, value] : settings.environment) {
    setenv(name.c_str(), value.c_str(), 1);
  }
}

// It takes no lock and writes no report, so it can run beside the real Replicat.
void DryRun(Group group, const RunOptions& options) {
  if (group.kind != GroupKind::kReplicat) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} is an Extract, and --dry-run is for a Replicat", group.name),
                "see an Extract's mapping with trailgate check --connect");
  }
  RunningGroup running{.settings = LoadSettingsOf(group), .options = options};
  running.group = std::move(group);
  if (options.skip_through) {
    SkipThrough(*options.skip_through, running.group);
  }
  SettleLoadForm(running);
  ApplyEnvironment(running.settings);
  TerminalLog log;
  SilentMonitor monitor;
  RunReplicat(running, monitor, log);
}

// By default, malloc returns each batch's buffers to the kernel and faults them in again.
void KeepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
}

// Saved before anything is read, so that a restart after a crash skips the same transactions.
void SaveSkip(Group& group, const RunOptions& options, Log& log) {
  if (options.skip_through) {
    RequireCaptureSinceLoad(group, *options.skip_through);
    SkipThrough(*options.skip_through, group);
    group.repeats = group.repeats || group.skip_through == 0;
    SaveGroup(group);
  }
  if (group.skip_through > ReadStatus(group.name).progress.csn) {
    log.Info(fmt::format(
        "Passing over transactions up to and including CSN {}, as START or ALTER asked.",
        group.skip_through));
  }
}

void Run(Group group, const RunOptions& options, GroupMonitor& monitor, Report& report,
         std::optional<BackgroundPurge>& purge) {
  if (options.until_caught_up || group.is_task) {
    monitor.Dismiss();
  }
  SaveSkip(group, options, report);
  monitor.PassOver(group.skip_through);
  RunningGroup running{.settings = LoadSettingsOf(group), .options = options};
  running.group = std::move(group);
  const GroupSettings& settings = running.settings;
  NoteEndpoints(running.group, settings);
  report.ListParameters(settings.listing);
  for (const std::string& note : settings.notes) {
    report.Info(note);
  }
  SettleLoadForm(running);
  if (settings.check_only) {
    report.Info("The parameters are well formed. Remove CHECKPARAMS to run.");
    return;
  }
  monitor.Configure(ParameterInfo(running.group, settings),
                    RecordCount(settings.report_every_records, settings.report_every, Now()));
  ApplyEnvironment(settings);
  KeepFreedMemory();
  if (running.group.is_task) {
    const auto run = running.group.kind == GroupKind::kExtract ? RunLoadExtract : RunLoadReplicat;
    run(running, monitor, report);
    report.Info("The load is complete.");
    return;
  }
  if (running.group.kind == GroupKind::kExtract) {
    RunExtract(running, monitor, report);
  } else {
    if (!settings.purge.empty()) {
      purge.emplace(running.group.trail, settings.purge, report);
    }
    RunReplicat(running, monitor, report);
  }
  report.Info("Caught up.");
}

}  // namespace

void RunGroup(std::string_view name, const RunOptions& options) {
  const Group found = RequireGroup(CheckedGroupName(name));
  if (options.skip_transaction && found.kind != GroupKind::kReplicat) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} is an Extract, and SKIPTRANSACTION is for a Replicat", found.name),
                "use AFTERCSN with the transaction's CSN");
  }
  if (found.is_task && (options.skip_through || options.skip_transaction)) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} is a load task, which skips nothing", found.name),
                "give that option to the group that replicates changes");
  }
  if (options.dry_run) {
    DryRun(found, options);
    return;
  }
  const GroupLock lock(found.name);
  // It may have changed before the lock was ours.
  const Group group = RequireGroup(found.name);
  RequireNotReversed(group);
  Report report(group);
  GroupMonitor monitor(group, report);
  // It outlasts the run, so that its last round goes by the final status.
  std::optional<BackgroundPurge> purge;
  try {
    Run(group, options, monitor, report, purge);
  } catch (...) {
    const Error error = CurrentError();
    if (error.Code() != ErrorCode::kStopped) {
      monitor.Finish(error);
      throw Error(error);
    }
    if (group.is_task) {
      const Error unfinished(ErrorCode::kUnavailable, "stopped before the load was complete",
                             "run it again");
      monitor.Finish(unfinished);
      throw Error(unfinished);
    }
    report.Info("Stopped on request.");
    if (options.until_caught_up) {
      monitor.Finish(std::nullopt);
      // Unlike a stop, this is a failure for the caller.
      throw Error(ErrorCode::kUnavailable, "stopped before it had caught up", "run it again");
    }
  }
  monitor.Finish(std::nullopt);
}

}  // namespace trailgate
