#include "process/standby.h"

#include <fmt/core.h>

#include <tuple>
#include <utility>

#include "base/stop.h"
#include "connectors/open.h"
#include "home/requests.h"
#include "model/trail_name.h"

namespace trailgate {
namespace {

constexpr Milliseconds kElectionPoll{20};
constexpr Milliseconds kSeatPoll{1000};

}  // namespace

Standby::Standby(RunningGroup& running, Monitor& monitor, Log& log,
                 std::function<void()> stand_down)
    : running_(running),
      monitor_(monitor),
      log_(log),
      stand_down_(std::move(stand_down)),
      has_seat_(IsKafkaTrail(running.group.trail) && !running.options.dry_run) {}

bool Standby::RunTurn(const std::function<bool()>& session) {
  if (has_seat_ && !TakeTurn()) {
    return false;
  }
  if (!taken_) {
    return session();
  }
  try {
    return session();
  } catch (const Error& error) {
    // Whatever fails after a takeover, a duplicate key as much as a lost session, is due to that.
    if (error.Code() == ErrorCode::kStopped ||
        (error.Code() != ErrorCode::kFenced && HoldsSeat(*Connect()))) {
      throw;
    }
    log_.Warning(fmt::format("Another home has had a turn: {}.", error.Cause()));
    return false;
  }
}

void Standby::ConfirmTurn(Target& target) const {
  if (taken_ && !HoldsSeat(target)) {
    throw Error(ErrorCode::kFenced, "it has taken over");
  }
}

// An idle Replicat would not notice that its session has been ended.
void Standby::WatchTurn() {
  if (election_ && election_->Result() == Election::Outcome::kLost && next_look_.Passed()) {
    next_look_ = Deadline(kSeatPoll);
    ConfirmTurn(*Connect());
  }
}

bool Standby::TakeTurn() try {
  std::optional<Seat> seat = FindOrCreateSeat(running_.group, *Connect(), log_);
  if (IsSameTurn(seat, taken_) && seat) {
    Join(*seat);
    return true;
  }
  StandDown();
  if (!seat) {
    has_seat_ = false;
    return true;
  }
  // It shows a wrong URL or an outage, of which a consumer group would say nothing.
  std::ignore = ExtentOfTrail(running_.group.trail);
  Join(*seat);
  if (MustBeChosen(*seat)) {
    AwaitElection();
    const std::string name = seat->name;
    seat = FindSeat(running_.group, *Connect());
    if (!seat || seat->name != name) {
      election_.reset();
      return false;
    }
    // The schema changes that the other home has applied are not in them.
    ForgetTableDescriptions(running_.group);
  }
  Take(*seat);
  return true;
} catch (const Error& error) {
  // A home that cannot go on leaves the group, in case a standby can.
  election_.reset();
  if (error.Code() != ErrorCode::kFenced) {
    throw;
  }
  return false;
}

// In this order, each session of the old process either is ended, or fails ConfirmTurn().
void Standby::Take(const Seat& seat) {
  running_.settings.database.seat = seat.name;
  const std::unique_ptr<Target> target = OpenTarget(running_.settings.database);
  const Seat taken = TakeSeat(running_.group, seat, *target);
  target->EndRivalSessions();
  taken_ = taken;
  was_replaced_ = false;
  log_.Info(fmt::format("This home is active. Its consumer group is {}.", seat.name));
}

bool Standby::MustBeChosen(const Seat& seat) const {
  return seat.is_anothers || was_replaced_;
}

// A short run would end before its first election, and stay listed until its session timed out.
void Standby::Join(const Seat& seat) {
  if (!election_ && (MustBeChosen(seat) || !running_.options.until_caught_up)) {
    election_ = JoinElection(running_.group.trail, seat.name);
  }
}

void Standby::AwaitElection() {
  monitor_.Doing(Activity::kWaiting, "its consumer group, to choose the active home");
  bool stands_by = false;
  for (Election::Outcome outcome = election_->Result(); outcome != Election::Outcome::kWon;
       outcome = election_->Result()) {
    if (outcome == Election::Outcome::kLost && !std::exchange(stands_by, true)) {
      StandBy();
    }
    if (stands_by) {
      for (const ControlRequest& request : monitor_.TakeRequests()) {
        request.Reply(RefusedReply("it is a standby; give the command in the active home"));
      }
    }
    Sleep(kElectionPoll);
  }
}

void Standby::StandBy() {
  const RunOptions& options = running_.options;
  if (options.until_caught_up || options.skip_transaction) {
    throw Error(ErrorCode::kInUse,
                fmt::format("REPLICAT {} is active in another home", running_.group.name),
                "stop it there first; or start it here with no option, to stand by");
  }
  log_.Info("Another home is active. Standing by.");
  monitor_.Started();
  monitor_.Doing(Activity::kWaiting, "as a standby, while another home is active");
}

void Standby::StandDown() {
  if (!std::exchange(taken_, std::nullopt)) {
    return;
  }
  stand_down_();
  was_replaced_ = true;
  // After a freeze, it may still show an election that is long past.
  election_.reset();
  // It was meant for the transaction that came first in the earlier turn.
  running_.options.skip_transaction = false;
}

bool Standby::HoldsSeat(Target& target) const {
  return IsSameTurn(FindSeat(running_.group, target), taken_);
}

// Such a session holds no locks, so a takeover need not end it.
std::unique_ptr<Target> Standby::Connect() const {
  DatabaseAddress address = running_.settings.database;
  address.seat.clear();
  return OpenTarget(address);
}

}  // namespace trailgate
