#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "base/stop.h"
#include "connectors/open.h"
#include "process/capture_loop.h"
#include "process/reconnect.h"
#include "process/running_group.h"
#include "trail/file_trail.h"

namespace trailgate {
namespace {

std::unique_ptr<TrailWriter> OpenTrail(const RunningGroup& running) {
  const Group& group = running.group;
  const GroupSettings& settings = running.settings;
  if (group.trail.empty()) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("trail {} has not been added to {}", settings.trail, group.name),
                fmt::format("run ADD EXTTRAIL {}, EXTRACT {}", settings.trail, group.name),
                settings.trail_where);
  }
  if (!SameTrail(group.trail, settings.trail)) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("the trail that was added to {} is {}, not {}", group.name,
                            group.trail.native(), settings.trail),
                fmt::format("write EXTTRAIL {}", group.trail.native()), settings.trail_where);
  }
  return OpenFileTrailWriter({.prefix = group.trail,
                              .writer_id = group.id,
                              .first_position = group.begin,
                              .file_bytes = std::uint64_t{group.trail_megabytes} << 20U});
}

class Extract {
 public:
  Extract(RunningGroup& running, ControlServer& control, Log& log)
      : running_(running),
        control_(control),
        log_(log),
        selection_(SelectionOf(running.settings)),
        trail_(OpenTrail(running)) {}

  void RunSession(const std::function<void()>& connected) {
    const SourcePosition start = Recover();
    const std::unique_ptr<Source> source = OpenSource(
        running_.settings.database,
        {RegistrationName(running_.group.name), running_.group.begin.csn, selection_}, log_);
    source->Start(start);
    connected();
    log_.Info(
        fmt::format("Capturing {} after CSN {}.", Describe(running_.settings.database), start.csn));
    ReportNewlySelected(*source, start);
    if (running_.options.until_caught_up && !goal_) {
      goal_ = source->CurrentEnd();
    }

    CaptureRules rules(running_.settings);
    CaptureLoop loop(*source, rules, *trail_, start);
    do {
      ThrowIfStopRequested();
      TakeRequests(*source);
      loop.Step(waiting_.empty() ? goal_ : waiting_.front().csn);
      while (!waiting_.empty() && waiting_.front().csn <= loop.Durable()) {
        waiting_.front().request.Reply("OK");
        waiting_.pop_front();
      }
    } while (!goal_ || loop.Durable() < *goal_ || !waiting_.empty());
    source->Close();
  }

 private:
  struct Waiting {
    ControlRequest request;
    Csn csn = 0;
  };

  SourcePosition Recover() {
    const std::optional<TrailEnd> end = trail_->Recover();
    if (end && end->writer_id == running_.group.id) {
      return end->source_position;
    }
    if (end) {
      log_.Warning(
          fmt::format("An earlier Extract wrote this trail up to CSN {}. Changes between "
                      "then and this group's ADD EXTRACT are not in it.",
                      end->source_position.csn));
    }
    return running_.group.begin;
  }

  // Changes to a table that an earlier run left out have been acknowledged, and cannot be read
  // again.
  void ReportNewlySelected(Source& source, const SourcePosition& start) {
    Group& group = running_.group;
    std::vector<TableName> passed_over;
    std::ranges::sort(group.passed_over);
    for (const ListedTable& table : source.ListTables()) {
      if (selection_.Find(table) == nullptr) {
        passed_over.push_back(table.name);
      } else if (start != group.begin &&
                 std::ranges::binary_search(group.passed_over, table.name)) {
        log_.Warning(
            fmt::format("Table {} is new to this Extract, and is captured only after CSN "
                        "{}. Copy its earlier rows to the target.",
                        ToString(table.name), start.csn));
      }
    }
    std::ranges::sort(passed_over);
    if (passed_over != group.passed_over) {
      group.passed_over = std::move(passed_over);
      SaveGroup(group);
    }
  }

  void TakeRequests(Source& source) {
    for (ControlRequest& request : control_.Poll()) {
      if (request.Text() == kCatchUpRequest) {
        unplaced_.push_back(std::move(request));
      } else {
        request.Reply("ERROR unknown request");
      }
    }
    while (!unplaced_.empty()) {
      const Csn end = source.CurrentEnd();
      waiting_.push_back({std::move(unplaced_.front()), end});
      unplaced_.pop_front();
    }
  }

  RunningGroup& running_;
  ControlServer& control_;
  Log& log_;
  TableSelection selection_;
  std::unique_ptr<TrailWriter> trail_;
  // These three outlive a lost connection.
  std::optional<Csn> goal_;
  std::deque<ControlRequest> unplaced_;
  std::deque<Waiting> waiting_;
};

}  // namespace

void RunExtract(RunningGroup& running, ControlServer& control, Log& log) {
  Extract extract(running, control, log);
  KeepConnected(log,
                [&](const std::function<void()>& connected) { extract.RunSession(connected); });
}

}  // namespace trailgate
