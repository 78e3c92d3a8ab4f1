#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "base/log.h"
#include "db/table_maker.h"
#include "db/target.h"
#include "mapping/routing.h"

namespace trailgate {

// Which of the tables that a Replicat's MAPs can reach hold rows. It asks all at once, before a
// load writes, as some targets cannot be read beside a large open transaction.
class TargetCensus {
 public:
  // Both must outlive it.
  TargetCensus(const GroupSettings& settings, Log& log);

  // Those that write rows. None if a target is missing, which is for the Applier to report.
  [[nodiscard]] std::vector<Route> RoutesOf(const TableSchema& source) const;

  [[nodiscard]] bool HasRows(const TableName& target);

  // Whether the target would refuse a row that this route brings a second time.
  [[nodiscard]] bool RefusesRepeats(const Route& route, const TableSchema& source);

 private:
  struct Finding {
    std::shared_ptr<const TargetTable> table;
    bool has_rows = false;
    // A wildcard may reach tables that are closed to this login, and that no load is meant for.
    std::optional<Error> failure;
  };

  const Finding& Examine(const TableName& target);
  [[nodiscard]] const Finding& Of(const TableName& target);

  const GroupSettings& settings_;
  std::unique_ptr<Target> catalog_;
  std::unique_ptr<TableMaker> maker_;
  std::vector<ListedTable> listed_;
  std::map<TableName, Finding> findings_;
};

// Whether the target gets only some rows of a loaded table, by choice of any group on the way.
[[nodiscard]] bool LoadsAPart(const Route& route, const TableSchema& source);

}  // namespace trailgate
