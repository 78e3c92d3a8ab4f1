#include "process/pauses.h"

#include <absl/strings/numbers.h>

#include <utility>

#include "base/stop.h"
#include "home/pause.h"
#include "home/requests.h"

namespace trailgate {
namespace {

constexpr Milliseconds kStandStillPoll{3};
constexpr Milliseconds kPauseAttentionSpan{3000};
constexpr std::string_view kPausedDetail = "a load, verify or cut-over that has paused it";

}  // namespace

void Pauses::WaitUntilFree() {
  errand_.reset();
  while (!OpenPauseLock(group_.name).TryLock()) {
    monitor_.Doing(Activity::kWaiting, kPausedDetail);
    TakeRequests();
    if (pause_ && !std::exchange(pause_answered_, true)) {
      pause_->Reply(kDoneReply);
    }
    run_to_.reset();
    Sleep(kStandStillPoll);
  }
  attentive_until_ = Deadline(kPauseAttentionSpan);
  tables_may_change_ = pause_ && !pause_answered_ && pause_->Text() == kPauseForChangeRequest;
}

bool Pauses::Serve(Applier& applier, TrailReader& trail, bool busy) {
  TakeRequests();
  if (pause_ && pause_->Abandoned()) {
    pause_.reset();
  }
  if (!pause_) {
    errand_.reset();
    run_to_.reset();
    applier.StopAfter(std::nullopt);
    return tables_may_change_ && applier.FinishAt({});
  }
  if (errand_ && !busy && FinishErrand(*errand_, applier, trail)) {
    errand_.reset();
    StandStill(applier);
  } else if (!pause_answered_ && applier.FinishAt({})) {
    pause_answered_ = true;
    pause_->Reply(kDoneReply);
    StandStill(applier);
  }
  return !pause_ && tables_may_change_;
}

void Pauses::TakeRequests() {
  for (ControlRequest& request : monitor_.TakeRequests()) {
    const std::string& text = request.Text();
    if (text == kPauseRequest || text == kPauseForChangeRequest) {
      // Askers take turns, so any earlier one has gone.
      tables_may_change_ = tables_may_change_ || text == kPauseForChangeRequest;
      pause_ = std::move(request);
      pause_answered_ = false;
      errand_.reset();
    } else if (text.starts_with(kRunToRequest)) {
      run_to_ = std::move(request);
    } else {
      others_.push_back(std::move(request));
    }
  }
}

// Returns whether it has been answered.
bool Pauses::FinishErrand(Errand& errand, Applier& applier, TrailReader& trail) {
  if (applier.HasReachedStop()) {
    errand.request.Reply(kDoneReply);
    return true;
  }
  // Whoever asks may be the one that it is waiting for.
  if (applier.AwaitsLoad()) {
    errand.request.Reply(RefusedReply("it must first alter a table that is being loaded"));
    return true;
  }
  try {
    // Of a writer in another home, only its heartbeats tell.
    const std::optional<TrailPosition> end = errand.end_of_input.Position(trail);
    if (!end || !applier.FinishAt(*end) || !FindWriter(group_.trail)) {
      return false;
    }
  } catch (const Error& error) {
    if (error.Code() != ErrorCode::kNotFound) {
      throw;
    }
  }
  errand.request.Reply(RefusedReply("its trail ends before that"));
  return true;
}

// Until it is let go, or sent on an errand.
void Pauses::StandStill(Applier& applier) {
  monitor_.Doing(Activity::kWaiting, kPausedDetail);
  while (pause_ && !run_to_) {
    Sleep(kStandStillPoll);
    TakeRequests();
    if (pause_->Abandoned()) {
      pause_.reset();
    } else if (!std::exchange(pause_answered_, true)) {
      pause_->Reply(kDoneReply);
    }
  }
  monitor_.Doing(Activity::kWorking, "");
  attentive_until_ = Deadline(kPauseAttentionSpan);
  Csn csn = 0;
  if (run_to_ && absl::SimpleAtoi(run_to_->Text().substr(kRunToRequest.size()), &csn)) {
    applier.StopAfter(csn);
    errand_ = Errand{std::move(*run_to_), Goal(FindWriter(group_.trail), log_)};
  } else {
    applier.StopAfter(std::nullopt);
  }
  run_to_.reset();
}

}  // namespace trailgate
