#pragma once

#include <deque>
#include <map>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/log.h"
#include "db/catalog.h"
#include "mapping/table_map.h"

namespace trailgate {

// A Replicat's MAP statements at run time. Each source table is resolved when it is first met.
class Mapper {
 public:
  // `rivals` are the other Replicats that write to the same database. All must outlive this.
  Mapper(const GroupSettings& settings, std::span<const GroupSettings> rivals,
         const ProcessFacts& process, Catalog& catalog, Log& log);

  // Throws if a target that is named in full is missing or cannot be written to.
  void CheckNamedTargets();

  // Throws what the table's first update would, unless it has no target: it may never change.
  void CheckAhead(const TableSchema& source);

  // Every MAP that fires for this table, in file order.
  [[nodiscard]] std::deque<TableMap>& MapsFor(const TableSchema& source);

  // Whether this is a new version of a table that has been met. Its targets have most likely been
  // altered too.
  [[nodiscard]] bool HasChanged(const TableSchema& source) const;

  // Whether this MAP's target is emptied when its source is. Throws if that is not safe to guess.
  [[nodiscard]] bool FollowsTruncate(const TableMap& map, const ListedTable& source) const;

  // Drops what it knows of the target, which may have been altered. Layouts die with it.
  void Forget();

 private:
  struct Resolved {
    std::shared_ptr<const TableSchema> source;
    std::deque<TableMap> maps;
  };

  [[nodiscard]] std::deque<TableMap> Resolve(const TableSchema& source);
  [[nodiscard]] std::shared_ptr<const TargetTable> FindTarget(const TablePattern& name);
  [[nodiscard]] bool RivalMaps(const ListedTable& source, const TableName& target) const;
  [[nodiscard]] const RowLayout& Share(const RowLayout& layout);

  const GroupSettings& settings_;
  std::span<const GroupSettings> rivals_;
  const ProcessFacts& process_;
  Catalog& catalog_;
  Log& log_;
  std::vector<ListedTable> listed_;
  std::map<TableName, std::shared_ptr<const TargetTable>> targets_;
  std::map<TableName, std::deque<RowLayout>> layouts_;
  std::unordered_map<const TableSchema*, Resolved> resolved_;
};

}  // namespace trailgate
