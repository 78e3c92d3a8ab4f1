#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/stop.h"
#include "home/pause.h"
#include "home/requests.h"
#include "mapping/discards.h"
#include "process/capture_loop.h"
#include "process/catch_ups.h"
#include "process/output_trails.h"
#include "process/reconnect.h"
#include "process/reload.h"
#include "process/running_group.h"
#include "process/standalone_sql.h"

namespace trailgate {
namespace {

constexpr Milliseconds kReadPatience{40};
// The answer of a writer upstream does not wake a pump.
constexpr Milliseconds kPatienceWhileAwaited{10};
// One request to catch up is often followed by another.
constexpr Milliseconds kAttentionSpan{1000};

class Extract {
 public:
  Extract(RunningGroup& running, StandaloneStatements& statements, Monitor& monitor, Log& log)
      : running_(running),
        statements_(statements),
        monitor_(monitor),
        log_(log),
        order_(running.group),
        effects_(monitor, log) {
    if (running.options.until_caught_up) {
      catch_ups_.Add(std::nullopt);
    }
  }

  // Returns false if it must be run again, as its statements have changed.
  bool RunSession(const std::function<void()>& connected) {
    catch_ups_.ForgetQueries();
    const SourcePosition beginning = BeginningOf(running_.group);
    std::vector<SourcePosition> ends = RecoverTrails(beginning);
    const std::unique_ptr<CaptureInput> input =
        order_.IsPump() ? OpenPumpInput(running_, log_) : OpenDatabaseInput(running_, log_);
    Start(*input, beginning, ends);
    connected();

    const GroupSettings& settings = running_.settings;
    CaptureMapping mapping(settings, input->Check(ends), log_);
    if (!statements_.Empty()) {
      statements_.Connected(mapping.Session());
    }
    std::vector<TrailOutlet> outlets;
    outlets.reserve(trails_.size());
    for (std::size_t index = 0; index < trails_.size(); ++index) {
      outlets.emplace_back(*trails_[index], settings.trails[index], order_, ends[index]);
    }
    CaptureLoop loop(running_.group, *input, {settings, mapping, effects_, monitor_},
                     std::move(outlets), log_);
    monitor_.Started();
    return Follow(*input, mapping, loop);
  }

 private:
  // In the order of the EXTTRAIL and RMTTRAIL lines. Returns where each resumes.
  std::vector<SourcePosition> RecoverTrails(const SourcePosition& beginning) {
    const std::vector<GroupSettings::Trail>& lines = running_.settings.trails;
    while (trails_.size() < lines.size()) {
      trails_.push_back(OpenOutputTrail(running_.group, lines[trails_.size()]));
    }
    std::vector<SourcePosition> ends;
    ends.reserve(trails_.size());
    for (const std::unique_ptr<TrailWriter>& trail : trails_) {
      ends.push_back(RecoverOutputTrail(running_.group, *trail, log_).value_or(beginning));
    }
    return ends;
  }

  // A trail that was added later than the others cannot go back to the group's beginning.
  void Start(CaptureInput& input, const SourcePosition& beginning,
             std::vector<SourcePosition>& ends) {
    std::vector<SourcePosition> written = ends;
    std::erase(written, beginning);
    try {
      input.Start(order_.Earliest(ends));
    } catch (const Error& error) {
      if (error.Code() != ErrorCode::kGap || written.empty() || written.size() == ends.size()) {
        throw;
      }
      std::ranges::replace(ends, beginning, order_.Earliest(written));
      input.Start(order_.Earliest(ends));
      log_.Warning(fmt::format("A new trail starts after CSN {}, and holds no earlier changes.",
                               order_.Earliest(ends).csn));
    }
  }

  bool Follow(CaptureInput& input, CaptureMapping& mapping, CaptureLoop& loop) {
    while (true) {
      ThrowIfStopRequested();
      std::vector<ControlRequest> reloads;
      for (ControlRequest& request : monitor_.TakeRequests()) {
        if (request.Text() == kReloadRequest) {
          reloads.push_back(std::move(request));
        } else {
          Take(std::move(request), loop);
        }
      }
      const auto reload = [&](const ControlRequest& request) {
        return AnswerReloadRequest(request, running_, log_);
      };
      if (std::ranges::count_if(reloads, reload) > 0) {
        input.Close();
        return false;
      }
      if (statements_.AnyIsDue()) {
        statements_.RunDue(mapping.Session());
      }
      catch_ups_.Serve(input, loop);
      if (running_.options.until_caught_up && catch_ups_.Empty()) {
        break;
      }
      loop.Step(catch_ups_.Empty() && attentive_until_.Passed() ? kReadPatience
                                                                : kPatienceWhileAwaited);
    }
    input.Close();
    // These came after this run's own goal was set, which is all that it was asked to reach.
    for (const ControlRequest& request : monitor_.TakeRequests()) {
      if (request.Text() == kCatchUpRequest) {
        request.Reply(kDoneReply);
      }
    }
    return true;
  }

  void Take(ControlRequest request, CaptureLoop& loop) {
    if (request.Text() == kCatchUpRequest) {
      catch_ups_.Add(std::move(request));
      attentive_until_ = Deadline(kAttentionSpan);
    } else if (request.Text() == kRolloverRequest) {
      loop.RollOver();
      request.Reply(kDoneReply);
    } else {
      request.Reply(RefusedReply("an Extract does not take this request"));
    }
  }

  RunningGroup& running_;
  StandaloneStatements& statements_;
  Monitor& monitor_;
  Log& log_;
  InputOrder order_;
  EventEffects effects_;
  std::vector<std::unique_ptr<TrailWriter>> trails_;
  CatchUps catch_ups_;
  Deadline attentive_until_;
};

}  // namespace

void RunExtract(RunningGroup& running, Monitor& monitor, Log& log) {
  StartDiscardFile(running.settings);
  StandaloneStatements statements(running.settings, log);
  Extract extract(running, statements, monitor, log);
  const auto session = [&](const std::function<void()>& connected) {
    try {
      return extract.RunSession(connected);
    } catch (const Error& error) {
      if (error.Code() != ErrorCode::kNoSpace || IsPump(running.group)) {
        throw;
      }
      // The trouble spreads: the source's own disk fills next, or its log expires.
      throw Error(error.Code(),
                  error.Cause() + "; capture is paused, so the source must keep its log meanwhile",
                  error.Remedy());
    }
  };
  statements.RunAround([&] { KeepConnected(log, monitor, session); });
}

}  // namespace trailgate
