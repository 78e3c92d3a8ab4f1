#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/log.h"
#include "db/target.h"
#include "home/group.h"

// Replicats of one name, topic and target are one Replicat, whatever homes they are in, and take
// turns at one checkpoint. A second checkpoint beside it, their seat, says whose turn it is. It can
// be read and taken while a frozen process keeps the first one locked.
namespace trailgate {

// A seat is stored under its Replicat's name and this.
inline constexpr std::string_view kSeatSuffix = ":seat";

struct Seat {
  CheckpointKey key;
  // Its position rises at each takeover, and its CSN stands for the home that holds it.
  Checkpoint row;
  // Names their consumer group and marks their sessions. It is made up once and kept in the target,
  // since no URL tells whether two hosts mean the same database.
  std::string name;
  // Whether another home was the last to take it.
  bool is_anothers = false;
};

// Whether both exist, and nobody has taken the seat between them.
[[nodiscard]] bool IsSameTurn(const std::optional<Seat>& left, const std::optional<Seat>& right);

// Empty if the Replicat has none, or none yet.
[[nodiscard]] std::optional<Seat> FindSeat(const Group& replicat, Target& target);

// Creates the checkpoint and its seat unless some home has. Empty if the target keeps its
// checkpoints where no other home sees them. The caller holds the group's lock. Throws kFenced.
[[nodiscard]] std::optional<Seat> FindOrCreateSeat(Group& replicat, Target& target, Log& log);

// Throws kFenced if it has changed hands since `seat` was read.
[[nodiscard]] Seat TakeSeat(const Group& replicat, const Seat& seat, Target& target);

// A command can pause a Replicat only in its own home, so this throws kInUse in any other.
void RequireSeatIsHere(const Group& replicat, Target& target);

// Deletes the checkpoint and its seat, unless they are another home's now.
void ReleaseCheckpoint(const Group& replicat, Target& target, Log& log);

}  // namespace trailgate
