#pragma once

#include <optional>

#include "connectors/postgres/connection.h"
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
  void DropIfEmpty();

 private:
  // Empty if there is no such table.
  [[nodiscard]] std::optional<bool> IsOurs();
  void Create();
  Result Run(const std::string& sql, const std::vector<std::string>& parameters = {});

  Connection& connection_;
  TableName checkpoint_table_;
  TableName table_;
};

}  // namespace trailgate::postgres
