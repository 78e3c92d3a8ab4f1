#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "copy/handover.h"
#include "copy/loader.h"
#include "db/table_maker.h"

// What a load has to do for each table, given what earlier ones have done.
namespace trailgate {

struct LoadTask {
  const TableFlow* flow = nullptr;
  // What it is held with.
  TableLoad load;
  // If not, it has been, and only lacks its indexes.
  bool copies = true;
  // Set if the loader makes the table, or made it and has yet to finish it.
  std::optional<TableMaker::NewTable> made;
  // What it made before is dropped first.
  bool replaces = false;

  [[nodiscard]] bool Makes() const { return !flow->target_exists || replaces; }
};

struct LoadPlan {
  std::vector<LoadTask> tasks;
  std::vector<Error> problems;
  // Those that were not asked for, and that tasks may point at.
  std::shared_ptr<const std::vector<TableFlow>> other_flows;
};

// Changes nothing.
[[nodiscard]] LoadPlan PlanLoads(const Feed& feed, std::span<const TableFlow> flows,
                                 const TableLoads& loads, const LoadOptions& options,
                                 TableMaker& maker);

// Each only once.
[[nodiscard]] std::vector<TableMaker::NewTable> MissingTables(const LoadPlan& plan);

}  // namespace trailgate
