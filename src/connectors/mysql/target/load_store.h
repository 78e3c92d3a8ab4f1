#pragma once

#include <span>
#include <vector>

#include "connectors/mysql/target/own_table.h"

namespace trailgate::mysql {

// The records of loads that lie beside a checkpoint table.
class LoadStore {
 public:
  LoadStore(Connection& connection, const TableName& checkpoint_table);

  [[nodiscard]] std::vector<TableLoad> Read(const CheckpointKey& key) const;

  // Within the open transaction.
  void Write(const CheckpointKey& key, std::span<const TablePair> ended,
             std::span<const TableLoad> loads) const;

  void Delete(const CheckpointKey& key) const;
  void DropIfEmpty() const { table_.DropIfEmpty(); }

 private:
  Connection& connection_;
  OwnTable table_;
};

}  // namespace trailgate::mysql
