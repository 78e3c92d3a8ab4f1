#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "apply/open_batch.h"
#include "apply/path_claims.h"
#include "mapping/mapper.h"
#include "mapping/origin_filter.h"
#include "model/ddl.h"

namespace trailgate {

// Keeps a Replicat's changes from going where they have been, and marks those that go on.
//
// A change never goes back into a database that it has left. While it stays in one, or under
// GETREPLICATES, it never goes back into a table.
class PathGuard {
 public:
  struct Parts {
    const GroupSettings& settings;
    const CheckpointKey& key;
    const DatabaseFacts& database;
    Mapper& mapper;
    OpenBatch& batch;
    Log& log;
  };

  // Between transactions. Without a checkpoint, as for the rows of a snapshot, it marks nothing.
  PathGuard(const Parts& parts, Target& target);

  // What is known of a change that a Replicat wrote to the source.
  struct Replicated {
    bool turns_back = false;
    // Its MAP has conflict rules, and it has been in the target or comes from a third site.
    bool shows_way_back = false;
    // SharedStance() with the Replicat that wrote it, if that took it straight from the target.
    std::optional<std::string> shared_stance;
  };
  [[nodiscard]] const Replicated& Examine(const TableSchema& source, std::string_view via);

  // What the changes that Examine() has met show, in this run or an earlier one.
  [[nodiscard]] WayBack WayBackSeen(const TableName& source) const {
    return claims_.WayBackOf(source);
  }

  // Whether no MAP takes it. That is known without its targets, which may be gone by now.
  [[nodiscard]] bool TurnsBack(const TableSchema& source, std::string_view via) {
    return !via.empty() && Examine(source, via).turns_back;
  }
  [[nodiscard]] bool TurnsBack(const Ddl& ddl);

  // Whether a schema change goes to this one of its targets.
  [[nodiscard]] bool Passes(const Ddl& ddl, const TableName& target);

  // Call before a change is mapped. Sets each map's transit, and has the batch's mark cover them.
  void Enter(std::deque<BoundMap>& maps, const TableSchema& source, std::string_view via);

  // Call before the map's first row is planned. Throws if it would be captured without its mark.
  void Claim(BoundMap& bound) {
    if (!std::exchange(bound.Way().is_claimed, true)) {
      ClaimNow(bound);
    }
  }

  // Call before a batch is sent. Throws if any of its rows has come by a second path.
  void SendClaims();

  // Call before a schema change is made, when all is written. Throws as those two do.
  void PrepareFor(const Ddl& ddl);

  // The same for one that no trail has brought.
  void PrepareToFollow(const TableSchema& source);

  // When the mapper forgets.
  void Forget();

 private:
  enum class Course : std::uint8_t { kGoesOn, kReturnsToTable, kReturnsToDatabase };

  // A path whose note is not yet in the target.
  struct Unclaimed {
    PathNote note;
    Journey journey;
    TableName target;
  };

  // `own` is what the last database says of the change: its `via`.
  [[nodiscard]] bool IsOpen(const Toggles& toggles, const Journey& journey, std::string_view own,
                            const TableName& target);
  [[nodiscard]] Course CourseOf(const Toggles& toggles, const Journey& journey,
                                const TableName& target, bool copies_count) const;
  [[nodiscard]] bool IsInDatabaseOf(const Journey::Stop& stop, const TableName& target,
                                    bool copies_count) const;
  [[nodiscard]] WayBack WayBackShownBy(const Journey& journey, std::string_view via,
                                       const Route& route);
  [[nodiscard]] std::vector<Mapper::Flow> FlowsOf(const Ddl& ddl) const;
  [[nodiscard]] bool IsOpen(const Ddl& ddl, const Toggles& toggles, const TableName& target);
  [[nodiscard]] Transit MakeTransit(const BoundMap& bound, const TableSchema& source,
                                    std::string_view via);
  [[nodiscard]] Journey AsWritten(const Journey& journey) const;
  void ClaimNow(const BoundMap& bound);
  void Claim(const Toggles& toggles, const Journey& journey, const TableName& target);
  void Settle(const Unclaimed& claim, const PathNote& held);
  void WarnOnce(const std::string& warning);

  Parts parts_;
  OriginFilter filter_;
  PathClaims claims_;
  Marking marking_;
  bool makes_calls_;
  // By table and journey. The trail's reader keeps the schemas alive.
  std::map<const TableSchema*, std::map<std::string, Replicated, std::less<>>> turned_back_;
  std::vector<Unclaimed> unclaimed_;
  std::set<std::string> warnings_;
};

// Throws if the table is captured, and its changes cannot be marked.
void RequireMarks(const Marking& marking, Target& target, const TargetTable& table);

}  // namespace trailgate
