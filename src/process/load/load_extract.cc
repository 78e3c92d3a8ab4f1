#include <fmt/core.h>

#include "base/stop.h"
#include "copy/source_reference.h"
#include "home/requests.h"
#include "mapping/discards.h"
#include "process/capture_loop.h"
#include "process/load/forms.h"
#include "process/load/load_files.h"
#include "process/load/snapshot_input.h"
#include "process/reconnect.h"
#include "process/standalone_sql.h"

namespace trailgate {
namespace {

// Each reads the tables from their start, so a fault that keeps coming back must end it.
constexpr int kMostLoadAttempts = 5;

class LoadExtract {
 public:
  LoadExtract(RunningGroup& running, StandaloneStatements& statements, Monitor& monitor, Log& log)
      : running_(running), statements_(statements), monitor_(monitor), log_(log) {}

  // Reads every table under a new snapshot.
  void RunSession(const std::function<void()>& connected) {
    const bool is_captured = SourceReference(running_.settings.database).has_value();
    SnapshotInput input(running_.settings, log_);
    connected();
    try {
      Load(input);
    } catch (const Error& error) {
      const bool is_retried =
          error.Code() == ErrorCode::kUnavailable || error.Code() == ErrorCode::kNoSpace;
      // One that has ended may have arrived whole, so it is not for this run to send it again.
      if (is_retried && (input.HasEnded() || attempts_ >= kMostLoadAttempts)) {
        throw Error(ErrorCode::kIo, error.Cause(), error.Remedy(), error.Where());
      }
      throw;
    }
    ReportPosition(input, is_captured);
  }

 private:
  void Load(SnapshotInput& input) {
    const GroupSettings& settings = running_.settings;
    CaptureMapping mapping(settings, input.Check({}), log_);
    // A mistake in a statement shows before any file is touched.
    for (const TableRead& read : input.Reads()) {
      std::ignore = mapping.Rules().OutputsFor(*read.table);
    }
    if (!statements_.Empty()) {
      statements_.Connected(mapping.Session());
    }
    const LoadFiles files(running_);
    EventEffects effects(monitor_, log_);
    CaptureLoop loop(running_.group, input, {settings, mapping, effects, monitor_}, files.Outlets(),
                     log_);
    monitor_.Started();
    ++attempts_;
    const SourcePosition end = input.AskForEnd()().value_or(SourcePosition());
    while (!loop.MakeDurableThrough(end)) {
      ThrowIfStopRequested();
      for (const ControlRequest& request : monitor_.TakeRequests()) {
        request.Reply(RefusedReply("a load does not take this request"));
      }
      if (statements_.AnyIsDue()) {
        statements_.RunDue(mapping.Session());
      }
      loop.Step({});
    }
    files.AwaitTasks(monitor_, log_);
  }

  void ReportPosition(const SnapshotInput& input, bool is_captured) {
    const std::optional<Csn> csn = input.Position();
    if (csn && !is_captured) {
      log_.Warning(fmt::format(
          "The load is consistent as of CSN {}, but no Extract of this home was capturing its "
          "source. Changes can go on from there only through one that was added or registered "
          "before the load. If there is none and you need them, add one, and load again.{}",
          *csn,
          input.MayCountOtherwise()
              ? " Do not use this CSN with an Extract whose CSNs were raised, or that was added "
                "before the source had GTIDs: load from its own home, or with ADD TABLE."
              : ""));
    } else if (csn) {
      log_.Info(fmt::format(
          "The load is consistent as of CSN {0}. To go on from there: START REPLICAT group, "
          "AFTERCSN {0} (which is ATCSN {1}), or the same with START EXTRACT.",
          *csn, *csn + 1));
    }
  }

  RunningGroup& running_;
  StandaloneStatements& statements_;
  Monitor& monitor_;
  Log& log_;
  int attempts_ = 0;
};

}  // namespace

void RunLoadExtract(RunningGroup& running, Monitor& monitor, Log& log) {
  StartDiscardFile(running.settings);
  StandaloneStatements statements(running.settings, log);
  LoadExtract extract(running, statements, monitor, log);
  const auto session = [&](const std::function<void()>& connected) {
    extract.RunSession(connected);
    return true;
  };
  statements.RunAround([&] { KeepConnected(log, monitor, session); });
}

}  // namespace trailgate
