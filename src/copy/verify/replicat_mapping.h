#pragma once

#include <memory>

#include "copy/feed.h"
#include "db/target.h"
#include "mapping/change_tracker.h"
#include "mapping/mapper.h"

namespace trailgate::verify {

// A Replicat's MAP statements, with all that they need to run.
class ReplicatMapping {
 public:
  // All must outlive it. `target` only describes tables; calls have a connection of their own.
  ReplicatMapping(const Feed& feed, Target& target, Log& log);

  [[nodiscard]] const RuleContext& Context() const { return context_; }
  [[nodiscard]] ChangeTracker& Tracker() { return tracker_; }
  [[nodiscard]] std::deque<BoundMap>& MapsFor(const TableSchema& table) {
    return mapper_.MapsFor(table);
  }

  // Those that take it to the pair's target; none if it is not the pair's source.
  [[nodiscard]] std::vector<TableMap*> MapsOf(const TableSchema& table, const TablePair& pair);

 private:
  [[nodiscard]] SqlSession& Session();

  std::unique_ptr<SqlSession> session_;
  ChangeTracker tracker_;
  SqlCalls calls_;
  RuleContext context_;
  Mapper mapper_;
};

}  // namespace trailgate::verify
