#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/clock.h"
#include "connectors/trails.h"
#include "copy/seat.h"
#include "home/monitor.h"
#include "process/running_group.h"

namespace trailgate {

// Lets one of the homes that share a Replicat apply its Kafka trail, and has the others wait.
//
// The home that holds the seat goes on until another takes it, even across its own restarts and
// outages of the brokers. Another takes it only when their consumer group chooses that one. That
// nothing is applied twice rests on neither, but on the checkpoint, which refuses the commit of a
// process that has fallen behind it. For a trail of files, this does nothing.
class Standby {
 public:
  // `stand_down` drops all that the process knows of the target, as another home has had a turn.
  Standby(RunningGroup& running, Monitor& monitor, Log& log, std::function<void()> stand_down);

  // Runs `session` once it is this home's turn. Returns its result, or false if the turn has ended.
  bool RunTurn(const std::function<bool()>& session);

  // Throws kFenced if the turn has ended. Otherwise, the next home to take it will end this
  // session.
  void ConfirmTurn(Target& target) const;

  // Call it often during the session. Throws kFenced.
  void WatchTurn();

 private:
  // Returns false if it must be tried again.
  [[nodiscard]] bool TakeTurn();
  void Take(const Seat& seat);
  [[nodiscard]] bool MustBeChosen(const Seat& seat) const;
  void Join(const Seat& seat);
  void AwaitElection();
  void StandBy();
  void StandDown();
  [[nodiscard]] bool HoldsSeat(Target& target) const;
  [[nodiscard]] std::unique_ptr<Target> Connect() const;

  RunningGroup& running_;
  Monitor& monitor_;
  Log& log_;
  std::function<void()> stand_down_;
  bool has_seat_;
  std::unique_ptr<Election> election_;
  // As this process last took it.
  std::optional<Seat> taken_;
  // The seat does not tell a home from a copy of it, so it alone cannot say this.
  bool was_replaced_ = false;
  Deadline next_look_;
};

}  // namespace trailgate
