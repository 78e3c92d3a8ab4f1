#include "process/run_group.h"

#include <fmt/core.h>
#include <malloc.h>

#include <cstdlib>
#include <filesystem>

#include "home/group_lock.h"
#include "home/report.h"
#include "home/silent_monitor.h"
#include "params/load.h"
#include "process/running_group.h"

namespace trailgate {
namespace {

class TerminalLog : public Log {
 public:
  void Info(std::string_view message) override { fmt::print(stderr, "{}\n", message); }
  void Warning(std::string_view message) override { fmt::print(stderr, "warning: {}\n", message); }
};

class ListeningMonitor : public SilentMonitor {
 public:
  explicit ListeningMonitor(std::string_view group_name) : control_(group_name) {}
  std::vector<ControlRequest> TakeRequests() override { return control_.Poll(); }

 private:
  ControlServer control_;
};

Group RequireGroup(const std::string& name) {
  if (std::optional<Group> group = FindGroup(name)) {
    return *group;
  }
  // A mistake in the file is the first thing to mend, so it is the one to report.
  const std::filesystem::path file = DefaultParameterFile(name);
  std::string command = "ADD EXTRACT or ADD REPLICAT";
  if (std::filesystem::exists(file)) {
    command = fmt::format("ADD {}", ToString(LoadGroupSettings(file, LoadGlobals()).kind));
  }
  throw Error(
      ErrorCode::kNotFound, fmt::format("this home has no group {}", name),
      fmt::format("add it with {} in the shell, or name another home with --home", command));
}

GroupSettings LoadSettings(const Group& group) {
  GroupSettings settings = LoadGroupSettings(group.parameter_file, LoadGlobals());
  if (settings.kind != group.kind || settings.name != group.name) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("this file is for {} {}", ToString(settings.kind), settings.name),
                fmt::format("begin it with {} {}", ToString(group.kind), group.name),
                settings.name_where);
  }
  return settings;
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
  RunningGroup running{.settings = LoadSettings(group), .options = options};
  running.group = std::move(group);
  ApplyEnvironment(running.settings);
  TerminalLog log;
  SilentMonitor monitor;
  RunReplicat(running, monitor, log);
}

// By default, malloc returns each batch's buffers to the kernel and faults them in again.
void KeepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
}

void Run(Group group, const RunOptions& options, Report& report) {
  ListeningMonitor monitor(group.name);
  RunningGroup running{.settings = LoadSettings(group), .options = options};
  running.group = std::move(group);
  report.ListParameters(running.settings.listing);
  for (const std::string& note : running.settings.notes) {
    report.Info(note);
  }
  if (running.settings.check_only) {
    report.Info("The parameters are well formed. Remove CHECKPARAMS to run.");
    return;
  }
  ApplyEnvironment(running.settings);
  KeepFreedMemory();
  if (running.group.kind == GroupKind::kExtract) {
    RunExtract(running, monitor, report);
  } else {
    RunReplicat(running, monitor, report);
  }
  report.Info("Caught up.");
}

}  // namespace

void RunGroup(std::string_view name, const RunOptions& options) {
  const std::string group_name = RequireGroup(CheckedGroupName(name)).name;
  if (options.dry_run) {
    DryRun(RequireGroup(group_name), options);
    return;
  }
  const GroupLock lock(group_name);
  // It may have changed before the lock was ours.
  Group group = RequireGroup(group_name);
  Report report(group.kind, group.name);
  try {
    Run(std::move(group), options, report);
  } catch (const Error& error) {
    if (error.Code() != ErrorCode::kStopped) {
      report.Abend(error);
      throw;
    }
    report.Info("Stopped on request.");
    if (options.until_caught_up) {
      throw Error(ErrorCode::kStopped, "stopped before it had caught up", "run it again");
    }
  }
}

}  // namespace trailgate
