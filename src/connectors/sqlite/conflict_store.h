#pragma once

#include <string>

#include "connectors/sqlite/database.h"
#include "connectors/sqlite/own_tables.h"
#include "model/table_name.h"

namespace trailgate::sqlite {

// The table of conflicts beside one checkpoint table.
class ConflictStore {
 public:
  ConflictStore(const Database& database, const TableName& checkpoint_table);

  // Unless it exists. Returns its name.
  [[nodiscard]] TableName Create() const;

  void DropIfEmpty() const { table_.DropIfEmpty(); }

 private:
  OwnTable table_;
};

}  // namespace trailgate::sqlite
