#pragma once

#include <optional>

#include "connectors/sqlite/database.h"
#include "connectors/sqlite/own_tables.h"
#include "db/target.h"

namespace trailgate::sqlite {

// The table of loads beside one checkpoint table. It works within the open transaction, if any.
class LoadStore {
 public:
  LoadStore(const Database& database, const TableName& checkpoint_table);

  [[nodiscard]] std::vector<TableLoad> Read(const CheckpointKey& key) const;
  void Write(const CheckpointKey& key, std::span<const TablePair> ended,
             std::span<const TableLoad> loads) const;
  void Delete(const CheckpointKey& key) const;
  void DropIfEmpty() const { table_.DropIfEmpty(); }

 private:
  const Database& database_;
  OwnTable table_;
};

}  // namespace trailgate::sqlite
