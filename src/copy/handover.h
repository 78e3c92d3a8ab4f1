#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>

#include "base/file.h"
#include "copy/feed.h"
#include "db/target.h"

namespace trailgate {

// Takes tables away from a Replicat, running or not, and gives them back at an exact position,
// while its other tables keep flowing. Hold them, take a snapshot, make them equal to it, say so,
// and join them. Each step is durable, and a table that a crash leaves held stays so until it is
// loaded or repaired.
class Handover {
 public:
  // Waits while another process loads or repairs tables of this Replicat. All must outlive it.
  Handover(const Feed& feed, Log& log);

  // Of every pair that has ever been held.
  [[nodiscard]] std::map<TablePair, TableLoad> Loads() const;

  // Only the pair and the flags of each count.
  void Hold(std::vector<TableLoad> loads);

  // The table now equals the snapshot with that CSN, which was taken after Hold(). Commits whatever
  // `writer` has written together with that fact. Any thread may call it.
  void Loaded(const TablePair& pair, Csn snapshot, Target& writer);

  // Applies the changes that loaded tables have missed, and hands them back.
  void Join();

 private:
  const Feed& feed_;
  Log& log_;
};

}  // namespace trailgate
