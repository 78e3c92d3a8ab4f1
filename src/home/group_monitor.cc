#include "home/group_monitor.h"

#include <fmt/core.h>

#include <functional>
#include <utility>

#include "base/stop.h"

namespace trailgate {

GroupMonitor::GroupMonitor(const Group& group, Report& report)
    : group_(group),
      report_(report),
      control_(group.name),
      writer_(group),
      status_(writer_.BeginRun()),
      counters_(status_.started) {
  Announce(EventCode::kExtractStarting, EventCode::kReplicatStarting, "starting");
  thread_ = std::thread(&GroupMonitor::Serve, this);
}

GroupMonitor::~GroupMonitor() {
  EndThread();
}

void GroupMonitor::Configure(std::string parameters, const RecordCount& record_count) {
  const std::scoped_lock lock(mutex_);
  parameters_ = std::move(parameters);
  record_count_ = record_count;
}

void GroupMonitor::PassOver(Csn through) {
  const std::scoped_lock lock(mutex_);
  status_.skip_through = through;
  NoteChange();
}

void GroupMonitor::Dismiss() {
  DismissRun(group_.name, CurrentStatus().run);
}

void GroupMonitor::Finish(const std::optional<Error>& abend) {
  EndThread();
  RecordEnd(abend);
}

void GroupMonitor::Started() {
  {
    const std::scoped_lock lock(mutex_);
    if (status_.activity == Activity::kWaiting) {
      status_.activity = Activity::kWorking;
      status_.detail.clear();
    }
    NoteChange();
    status_.state = RunState::kRunning;
    if (std::exchange(status_.passed_start, true)) {
      return;
    }
  }
  Announce(EventCode::kExtractStarted, EventCode::kReplicatStarted, "started");
}

void GroupMonitor::Reached(const Progress& progress) {
  const std::scoped_lock lock(mutex_);
  Progress next = progress;
  // Until a restarted group hears from its source, what the last run knew still holds.
  if (next.source_time == Timestamp()) {
    next.source_time = status_.progress.source_time;
  }
  if (next != status_.progress) {
    status_.progress = next;
    status_.checkpointed = Now();
    NoteChange();
  }
}

void GroupMonitor::Doing(Activity activity, std::string_view detail) {
  const std::scoped_lock lock(mutex_);
  if (activity != status_.activity || detail != status_.detail) {
    status_.activity = activity;
    status_.detail = detail;
    NoteChange();
  }
}

std::size_t GroupMonitor::Register(const Flow& flow) {
  const std::scoped_lock lock(mutex_);
  return counters_.Register(flow);
}

void GroupMonitor::Count(std::span<const CountedFlow> counts) {
  const std::scoped_lock lock(mutex_);
  counters_.Count(counts, Now());
}

void GroupMonitor::ChoseMode(const TableName& target, const TableMode& mode) {
  const std::scoped_lock lock(mutex_);
  modes_[ToString(target)] = mode;
}

void GroupMonitor::StuckAt(const StuckTransaction& transaction, const Error& error) {
  const std::scoped_lock lock(mutex_);
  stuck_ = {error, transaction};
}

void GroupMonitor::ReportStatistics() {
  report_.Print(TotalsText(TakeStatistics(/*reset=*/false)));
}

void GroupMonitor::Suspend() {
  resume_.Clear();
  suspended_ = true;
  Doing(Activity::kSuspended, fmt::format("SEND {}, RESUME lets it go on", group_.name));
  while (suspended_) {
    WaitUntilReady(resume_.Fd(), WaitFor::kInput, std::chrono::seconds(1));
  }
  Doing(Activity::kWorking, "");
}

std::vector<ControlRequest> GroupMonitor::TakeRequests() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(requests_, std::mem_fn(&ControlRequest::Abandoned));
  return std::exchange(requests_, {});
}

void GroupMonitor::NoteChange() {
  if (!std::exchange(changed_, true) && !resting_) {
    wake_.Set();
  }
}

Status GroupMonitor::CurrentStatus() {
  const std::scoped_lock lock(mutex_);
  return status_;
}

Statistics GroupMonitor::TakeStatistics(bool reset) {
  const std::scoped_lock lock(mutex_);
  Statistics statistics = counters_.Snapshot(Now());
  if (reset) {
    counters_.Restart(Period::kLatest, statistics.taken);
  }
  return statistics;
}

TableActivity GroupMonitor::TakeTableActivity() {
  const std::scoped_lock lock(mutex_);
  return {counters_.Snapshot(Now()), modes_};
}

void GroupMonitor::LeaveNotes(const std::optional<Error>& abend) {
  const Status status = CurrentStatus();
  if (const TableActivity activity = TakeTableActivity(); !activity.statistics.flows.empty()) {
    NoteTableActivity(group_, status, activity);
  }
  if (abend) {
    // The run may have got past that transaction, and failed for another reason.
    const bool is_stuck = stuck_ && abend->Cause().find(stuck_->error.Cause()) != std::string::npos;
    NoteAbend(group_, status, {*abend, is_stuck ? stuck_->stuck : std::nullopt});
  }
}

void GroupMonitor::Announce(EventCode of_extract, EventCode of_replicat, std::string_view what) {
  report_.Event(EventLevel::kInfo, group_.kind == GroupKind::kExtract ? of_extract : of_replicat,
                fmt::format("{} {} {}.", ToString(group_.kind), group_.name, what));
}

// The status goes last, so that whoever sees the end finds the report complete.
void GroupMonitor::RecordEnd(const std::optional<Error>& abend) {
  if (!abend) {
    Announce(EventCode::kExtractStopped, EventCode::kReplicatStopped, "stopped normally");
  }
  if (CurrentStatus().passed_start) {
    ReportStatistics();
  }
  if (abend) {
    report_.Abend(*abend);
  }
  LeaveNotes(abend);
  // Ctrl-C or an event is as deliberate as STOP, whereas a shutdown only interrupts the run.
  if (!abend && !WasTerminated()) {
    try {
      Dismiss();
    } catch (const Error& error) {
      WarnOf(error, "Manager may start it again", report_);
    }
  }
  {
    const std::scoped_lock lock(mutex_);
    status_.state = abend ? RunState::kAbended : RunState::kStopped;
    status_.detail = abend ? abend->what() : "";
    changed_ = true;
  }
  next_publication_ = {};
  Publish();
}

void GroupMonitor::EndThread() {
  ending_ = true;
  wake_.Set();
  if (thread_.joinable()) {
    thread_.join();
  }
}

}  // namespace trailgate
