#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <vector>

#include "db/catalog.h"
#include "db/publisher.h"
#include "mapping/cut_offs.h"
#include "mapping/partition_tree.h"
#include "mapping/routing.h"
#include "mapping/table_map.h"
#include "mapping/transit.h"
#include "params/definitions.h"

namespace trailgate {

// SEND ... HANDLECOLLISIONS, which outranks the parameter file.
struct CollisionOverride {
  TablePattern targets;
  bool handle = false;
};

// A MAP that fires for one table.
struct BoundMap {
  BoundMap(const RuleContext& context, const TableRule& rule, const TableSchema& source,
           std::shared_ptr<const TargetTable> target)
      : map(context, rule, source, std::move(target)) {}

  [[nodiscard]] bool ExceptionsMakeCalls() const {
    return exceptions != nullptr && !exceptions->map.Rule().lookups.empty();
  }

  [[nodiscard]] Transit& Way() { return transits[way]; }

  TableMap map;
  // Set if the target takes each change as a message.
  std::unique_ptr<ChangeEncoder> encoder;
  // Null without MAPEXCEPTION or EXCEPTIONSONLY.
  std::unique_ptr<BoundMap> exceptions;
  bool handles_collisions = false;
  // Another MAP brings the same source table to this target.
  bool shares_target = false;
  // As in CutOffs.
  Csn cut_off = 0;
  // For whoever counts its rows.
  std::optional<std::size_t> flow;
  // One for each way that its changes have come, and which the present change has.
  std::vector<Transit> transits;
  std::size_t way = 0;
};

// A Replicat's MAP statements at run time. Each source table is resolved when it is first met.
class Mapper {
 public:
  // `rivals` are the other Replicats that write to the same database. All must outlive this.
  Mapper(const RuleContext& context, std::span<const GroupSettings> rivals, Catalog& catalog);

  [[nodiscard]] bool Publishes() const { return catalog_.AsPublisher() != nullptr; }

  // Call it first. A statement whose changes are all passed over does not fire, and needs no
  // target.
  void SetCutOffs(CutOffs cut_offs) { cut_offs_ = std::move(cut_offs); }

  // `list` gives the targets that changes have been applied to, in any run.
  void SetFedTargets(std::function<std::set<TableName>()> list) { fed_earlier_ = std::move(list); }

  // Spares it a listing of the target, until it misses a table or forgets.
  void AssumeTables(std::span<const ListedTable> tables) {
    SetListed({tables.begin(), tables.end()});
  }

  // Throws if a target that is named in full is missing or cannot be written to.
  void CheckNamedTargets();

  // Throws what the table's first update would, unless it has no target: it may never change.
  void CheckAhead(const TableSchema& source);

  // Call when `source` is first met among `records`. The targets of all their new tables are then
  // described together.
  void ReadAhead(const TableSchema& source, std::span<const Record> records);
  // The same for tables that are all about to be met.
  void ReadAhead(const Definitions& sources);

  // Every statement that fires for this table: those that only have events, then the others, each
  // in file order.
  [[nodiscard]] std::deque<BoundMap>& MapsFor(const TableSchema& source);

  // Where a table's rows go, which can be told before its columns are known.
  struct Flow {
    Route route;
    Csn cut_off = 0;
    // The target has rows of this table alone, and none that the source has deleted.
    bool is_mirror = false;
  };
  [[nodiscard]] std::vector<Flow> FlowsOf(const ListedTable& source);
  [[nodiscard]] std::shared_ptr<const TargetTable> TargetOf(const TableRule& rule,
                                                            const TableName& source);

  [[nodiscard]] bool HasTarget(const TableName& name);
  // The same, by any listing made since DoubtListing(). Call that on reading more
  // of the trail, so that no answer is older than the record that asks.
  [[nodiscard]] bool HadTargetLately(const TableName& name);
  void DoubtListing() { is_listing_recent_ = false; }
  // As the target lists it, or would once it is made.
  [[nodiscard]] ListedTable Listed(const TableName& name) const;

  // Whether this is a new version of a table that has been met. Its targets have most likely been
  // altered too.
  [[nodiscard]] bool HasChanged(const TableSchema& source) const;

  // Call at the start of each transaction. Up to its cut-off, a target need not fit, as it may have
  // been loaded from a later version of the table. Returns true if one that did not is now needed,
  // and Forget() is due.
  [[nodiscard]] bool Reach(Csn csn);

  // Whether this MAP's target is emptied when its source is. Throws if that is not safe to guess.
  [[nodiscard]] bool FollowsTruncate(const TableMap& map, const ListedTable& source) const;

  // The last that matches holds. Forgets, as below.
  void OverrideCollisions(std::vector<CollisionOverride> overrides);

  // Drops what it knows of the target, which may have been altered. Layouts die with it.
  // A listing that is not in doubt stays.
  void Forget();

 private:
  struct Resolved {
    std::shared_ptr<const TableSchema> source;
    std::deque<BoundMap> maps;
  };

  void ListIfUnlisted();
  void SetListed(std::vector<ListedTable> tables);
  [[nodiscard]] std::optional<TableName> FindListed(const TablePattern& name, bool exactly) const;
  [[nodiscard]] std::set<TableName> NamedTargets();
  void AddUndescribedTargets(const ListedTable& source, std::set<TableName>& targets);
  void DescribeTogether(const std::set<TableName>& targets);
  [[nodiscard]] std::deque<BoundMap> Resolve(const TableSchema& source);
  // Returns false if it does not fit, and need not yet.
  [[nodiscard]] bool Bind(const TableRule& rule, const TableSchema& source, Csn cut_off,
                          std::deque<BoundMap>& maps);
  [[nodiscard]] std::shared_ptr<const TargetTable> TargetFor(const TableRule& rule,
                                                             const TableSchema& source);
  [[nodiscard]] bool IsMirror(const Route& route, const ListedTable& source);
  [[nodiscard]] std::vector<OverlappingTable> Overlapping(const TableName& target) const;
  void Complete(BoundMap& bound);
  void AddEncoder(BoundMap& bound);
  [[nodiscard]] bool HandlesCollisions(const TableRule& rule, const TableName& target) const;
  [[nodiscard]] std::shared_ptr<const TargetTable> FindTarget(const TablePattern& name);
  [[nodiscard]] std::optional<TableName> LookUp(const TablePattern& name);
  [[nodiscard]] TablePattern WantedBy(const TableRule& rule, const TableName& source);
  [[nodiscard]] TableName NameOfTarget(const TableRule& rule, const TableName& source);
  [[nodiscard]] bool IsInUse(const TablePattern& target) const;
  [[nodiscard]] bool RivalMaps(const ListedTable& source, const TableName& target) const;
  void ShareLayout(TableMap& map, bool handles_collisions);

  RuleContext context_;
  const GroupSettings& settings_;
  std::span<const GroupSettings> rivals_;
  Catalog& catalog_;
  CutOffs cut_offs_;
  Csn reached_ = CutOffs::kEverything;
  // The earliest cut-off of a target that was left out for not fitting.
  Csn unfit_until_ = CutOffs::kEverything;
  std::vector<CollisionOverride> overrides_;
  std::function<std::set<TableName>()> fed_earlier_;
  std::vector<ListedTable> listed_;
  bool is_listing_recent_ = false;
  // The same, by their names in lower case.
  std::map<std::string, std::vector<ListedTable>> namesakes_;
  // Of `listed_`, once it is asked for.
  mutable std::optional<PartitionTree> partitions_;
  // By statement, source and target.
  std::map<std::tuple<const TableRule*, TableName, TableName>, bool> mirrors_;
  std::map<TableName, std::shared_ptr<const TargetTable>> targets_;
  std::map<TableName, std::deque<RowLayout>> layouts_;
  // It outlasts Forget(), or a run of schema changes would have all tables described after each.
  absl::flat_hash_set<const TableSchema*> read_ahead_;
  absl::node_hash_map<const TableSchema*, Resolved> resolved_;
  // The keys of `resolved_`.
  std::multimap<TableName, const TableSchema*> versions_;
};

}  // namespace trailgate
