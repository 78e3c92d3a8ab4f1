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
#include "params/settings.h"

namespace trailgate {

// A Replicat's MAP statements at run time. Each source table is resolved when it is first met.
class Mapper {
 public:
  // `rivals` are the other Replicats that write to the same database. All must outlive this.
  Mapper(const GroupSettings& settings, std::span<const GroupSettings> rivals, Catalog& catalog,
         Log& log);

  // Throws if a target that is named in full is missing or cannot be written to.
  void CheckNamedTargets();

  // Every MAP that fires for this table, in file order.
  [[nodiscard]] std::span<TableMap> MapsFor(const TableSchema& source);

  // Has no parts if nothing is to be emptied.
  [[nodiscard]] TruncateStep MapTruncate(const TruncateRecord& truncate);

  // Drops what it knows of the target, which may have been altered. Layouts die with it.
  void Forget();

 private:
  struct Resolved {
    std::shared_ptr<const TableSchema> source;
    std::vector<TableMap> maps;
  };

  [[nodiscard]] std::vector<TableMap> Resolve(const TableSchema& source);
  [[nodiscard]] std::shared_ptr<const TargetTable> FindTarget(const TablePattern& name);
  [[nodiscard]] const RowLayout& Share(RowLayout layout);
  [[nodiscard]] bool Follows(const TableMap& map, const ListedTable& source) const;

  const GroupSettings& settings_;
  std::span<const GroupSettings> rivals_;
  Catalog& catalog_;
  Log& log_;
  std::vector<ListedTable> listed_;
  std::map<TableName, std::shared_ptr<const TargetTable>> targets_;
  std::map<TableName, std::deque<RowLayout>> layouts_;
  std::unordered_map<const TableSchema*, Resolved> resolved_;
};

}  // namespace trailgate
