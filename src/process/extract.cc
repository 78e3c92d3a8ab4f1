#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "base/stop.h"
#include "connectors/open.h"
#include "process/capture_loop.h"
#include "process/reconnect.h"
#include "process/running_group.h"
#include "process/source_tables.h"
#include "trail/file_trail.h"

namespace trailgate {
namespace {

using Trails = std::vector<std::unique_ptr<TrailWriter>>;

// In the order of the EXTTRAIL lines.
Trails OpenTrails(const RunningGroup& running) {
  const Group& group = running.group;
  Trails trails;
  for (const GroupSettings::Trail& line : running.settings.trails) {
    const auto added = std::ranges::find_if(
        group.trails, [&](const Group::Trail& trail) { return SameTrail(trail.path, line.path); });
    if (added == group.trails.end()) {
      throw Error(ErrorCode::kNotFound,
                  fmt::format("trail {} has not been added to {}", line.path, group.name),
                  fmt::format("correct the path, or run ADD EXTTRAIL {}, EXTRACT {}", line.path,
                              group.name),
                  line.where);
    }
    trails.push_back(OpenFileTrailWriter({.prefix = added->path,
                                          .writer_id = group.id,
                                          .first_position = group.begin,
                                          .file_bytes = std::uint64_t{added->megabytes} << 20U}));
  }
  return trails;
}

const SourcePosition& Earliest(const std::vector<SourcePosition>& positions) {
  return *std::ranges::min_element(positions, {}, &SourcePosition::csn);
}

class Extract {
 public:
  Extract(RunningGroup& running, Monitor& monitor, Log& log)
      : running_(running),
        monitor_(monitor),
        log_(log),
        selection_(SelectionOf(running.settings)),
        trails_(OpenTrails(running)) {}

  void RunSession(const std::function<void()>& connected) {
    std::vector<SourcePosition> ends;
    for (const std::unique_ptr<TrailWriter>& trail : trails_) {
      ends.push_back(Recover(*trail));
    }
    const std::unique_ptr<Source> source = OpenSource(
        running_.settings.database,
        {RegistrationName(running_.group.name), running_.group.begin.csn, selection_}, log_);
    Start(*source, ends);
    const SourcePosition start = Earliest(ends);
    connected();
    log_.Info(
        fmt::format("Capturing {} after CSN {}.", Describe(running_.settings.database), start.csn));
    ReportNewlySelected(*source, start);
    if (running_.options.until_caught_up && !goal_) {
      goal_ = source->CurrentEnd();
    }

    ChangeTracker tracker(running_.settings, CheckRules());
    CaptureRules rules(running_.settings, tracker.Process(), log_);
    std::vector<TrailOutlet> outlets;
    for (const std::unique_ptr<TrailWriter>& trail : trails_) {
      outlets.emplace_back(*trail, ends[outlets.size()]);
    }
    monitor_.Started();
    CaptureLoop loop(*source, tracker, rules, std::move(outlets));
    do {
      ThrowIfStopRequested();
      TakeRequests(*source);
      loop.Step(waiting_.empty() ? goal_ : waiting_.front().csn);
      while (!waiting_.empty() && waiting_.front().csn <= loop.Durable().csn) {
        waiting_.front().request.Reply(kDoneReply);
        waiting_.pop_front();
      }
    } while (!goal_ || loop.Durable().csn < *goal_ || !waiting_.empty());
    source->Close();
    // These came after this run's own goal was set, which is all that it was asked to reach.
    for (const ControlRequest& request : monitor_.TakeRequests()) {
      request.Reply(kDoneReply);
    }
  }

 private:
  struct Waiting {
    ControlRequest request;
    Csn csn = 0;
  };

  // A trail that was added later than the others cannot go back to the group's beginning.
  void Start(Source& source, std::vector<SourcePosition>& ends) {
    const SourcePosition& begin = running_.group.begin;
    std::vector<SourcePosition> written = ends;
    std::erase(written, begin);
    try {
      source.Start(Earliest(ends));
    } catch (const Error& error) {
      if (error.Code() != ErrorCode::kGap || written.empty() || written.size() == ends.size()) {
        throw;
      }
      std::ranges::replace(ends, SourcePosition(begin), Earliest(written));
      source.Start(Earliest(ends));
      log_.Warning(fmt::format("A new trail starts after CSN {}, and holds no earlier changes.",
                               Earliest(ends).csn));
    }
  }

  // Tries each statement on today's tables, while nothing is lost yet. Returns what expressions may
  // ask about the database.
  DatabaseFacts CheckRules() {
    const GroupSettings& settings = running_.settings;
    if (std::ranges::all_of(settings.rules, IsPlain)) {
      return {};
    }
    SilentLog silent;
    const std::unique_ptr<CaptureSetup> catalog = OpenCaptureSetup(settings.database, silent);
    const ChangeTracker tracker(settings, catalog->Facts());
    CaptureRules rules(settings, tracker.Process(), silent);
    for (const auto& table : catalog->DescribeTables(selection_)) {
      for (const CaptureRules::Output& output : rules.OutputsFor(*table)) {
        if (const std::optional<Error>& error = output.map.LoggingError()) {
          throw Error(*error);
        }
      }
    }
    return tracker.Process().database;
  }

  SourcePosition Recover(TrailWriter& trail) {
    const std::optional<TrailEnd> end = trail.Recover();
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
    TableSelection earlier{
        .exclusions = {group.excluded, selection_.exclusions.spare_named_tables}};
    for (const TablePattern& pattern : group.captured) {
      earlier.entries.push_back({pattern});
    }
    for (const ListedTable& table : source.ListTables()) {
      if (start != group.begin && selection_.Find(table) != nullptr &&
          earlier.Find(table) == nullptr) {
        log_.Warning(
            fmt::format("Table {} is new to this Extract, and is captured only after CSN "
                        "{}. Copy its earlier rows to the target.",
                        ToString(table.name), start.csn));
      }
    }
    group.captured.clear();
    for (const TableSelection::Entry& entry : selection_.entries) {
      group.captured.push_back(entry.pattern);
    }
    group.excluded = selection_.exclusions.patterns;
    SaveGroup(group);
  }

  void TakeRequests(Source& source) {
    for (ControlRequest& request : monitor_.TakeRequests()) {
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
  Monitor& monitor_;
  Log& log_;
  TableSelection selection_;
  Trails trails_;
  // These three outlive a lost connection.
  std::optional<Csn> goal_;
  std::deque<ControlRequest> unplaced_;
  std::deque<Waiting> waiting_;
};

}  // namespace

void RunExtract(RunningGroup& running, Monitor& monitor, Log& log) {
  Extract extract(running, monitor, log);
  KeepConnected(log, monitor,
                [&](const std::function<void()>& connected) { extract.RunSession(connected); });
}

}  // namespace trailgate
