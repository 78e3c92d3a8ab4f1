#pragma once

#include "connectors/postgres/own_table.h"
#include "db/target.h"

namespace trailgate::postgres {

// The table of loads beside one checkpoint table.
class LoadStore {
 public:
  LoadStore(Connection& connection, TableName checkpoint_table);

  [[nodiscard]] std::vector<TableLoad> Read(const CheckpointKey& key);

  // Within the open transaction.
  void Write(const CheckpointKey& key, std::span<const TablePair> ended,
             std::span<const TableLoad> loads);

  void Delete(const CheckpointKey& key);
  void DropIfEmpty() { table_.DropIfEmpty(); }

 private:
  TableName checkpoint_table_;
  OwnTable table_;
};

}  // namespace trailgate::postgres
