#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "copy/table_flow.h"
#include "db/table_maker.h"
#include "db/target.h"

namespace trailgate {

// Marks what a load or a repair does to its target as having come from the source, as the Replicat
// would. Otherwise an Extract there would send it back.
class LoadMark {
 public:
  // `feed` must outlive it, and its Replicat have a checkpoint.
  LoadMark(const Feed& feed, std::string source_site);

  // Each pair has the name that its table has at the source.
  [[nodiscard]] std::string Of(std::span<const TablePair> tables) const;

  // Between transactions.
  void Put(std::span<const TablePair> tables, Target& target) const;
  [[nodiscard]] std::unique_ptr<TableMaker> OpenMaker(std::span<const TablePair> tables,
                                                      Log& log) const;

  // Throws if one of their targets is captured, and the login cannot mark it.
  void Require(std::span<const TableFlow> flows, Target& target) const;

 private:
  const Feed& feed_;
  CheckpointKey key_;
  std::string source_site_;
};

[[nodiscard]] std::vector<TablePair> EndsOf(std::span<const TableFlow> flows);

}  // namespace trailgate
