#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "base/file.h"
#include "copy/table_flow.h"
#include "db/target.h"

namespace trailgate {

// What the target records, without waiting for anyone. Empty if the Replicat has no checkpoint yet.
[[nodiscard]] TableLoads ReadLoads(const Group& replicat, Target& target);

// Whether the Replicat may have made, dropped or renamed a table without recording it yet.
[[nodiscard]] bool IsAmidSchemaChange(const Group& replicat, Target& target);

// The unfinished ones that are not among all of a feed's flows.
[[nodiscard]] std::vector<TableLoad> VanishedLoads(TableLoads loads,
                                                   std::span<const TableFlow> flows);

// Takes tables away from a Replicat, running or not, and gives them back at an exact position,
// while its other tables keep flowing. Hold them, take a snapshot, make them equal to it, say so,
// and join them. Each step is durable, and a table that a crash leaves held stays so until it is
// loaded or repaired.
class Handover {
 public:
  // Waits while another process loads or repairs tables of this Replicat. All must outlive it.
  // Throws if it has been cut over.
  Handover(const Feed& feed, Log& log);

  // Of every pair that has ever been held.
  [[nodiscard]] TableLoads Loads() const;

  [[nodiscard]] TableLoad LoadOf(const TablePair& pair) const;

  // Their states and positions do not count. Throws TableAltered.
  void Hold(std::vector<TableLoad> loads);

  // The table now equals the snapshot with that CSN, which was taken after Hold(). Commits whatever
  // `writer` has written together with that fact. Any thread may call it.
  void Loaded(const TablePair& pair, Csn snapshot, Target& writer);

  // Applies the changes that loaded tables have missed, and hands back those that have their
  // indexes.
  void Join(CaptureSetup& source);

  // Under a pause: these have got their foreign keys.
  void NoteForeignKeys(std::span<const TablePair> pairs);

  // Stops waiting, and keeping the trail, for VanishedLoads().
  void GiveUpVanished();

  // Records what the other calls do not. Any thread may call it, with a connection of its own.
  void Save(std::span<const TableLoad> loads, Target& writer);

  // Forgets what was cut short, and connects again.
  void Reconnect();

  [[nodiscard]] Target& Connection() { return *target_; }

  // The Replicat's, with the place where it will start if it has read nothing yet.
  [[nodiscard]] Checkpoint ReplicatCheckpoint();

 private:
  [[nodiscard]] std::vector<TableLoad> ReadyToJoin() const;
  void CatchUp(const Checkpoint& replicat);
  // For a table that has changed since it was copied. Throws TableAltered.
  [[noreturn]] void StartAgain(const TablePair& pair);
  void SaveAndShow(std::span<const TableLoad> loads);

  const Feed& feed_;
  Log& log_;
  File lock_;
  std::unique_ptr<Target> target_;
  CheckpointKey key_;
  mutable std::mutex mutex_;
  TableLoads loads_;
};

}  // namespace trailgate
