#pragma once

#include "connectors/mysql/target/own_table.h"

namespace trailgate::mysql {

// The table of conflicts beside one checkpoint table.
class ConflictStore {
 public:
  ConflictStore(Connection& connection, const TableName& checkpoint_table);

  // Between transactions, unless it exists. Returns its name.
  [[nodiscard]] TableName Create() const;

  void DropIfEmpty() const { table_.DropIfEmpty(); }

 private:
  OwnTable table_;
};

}  // namespace trailgate::mysql
