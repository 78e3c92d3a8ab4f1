#pragma once

#include <string>
#include <vector>

#include "connectors/sqlite/database.h"
#include "connectors/sqlite/own_tables.h"
#include "db/target.h"

namespace trailgate::sqlite {

// The notes of Target::OpenNotes().
class PathStore {
 public:
  PathStore(const Database& database, const TableName& checkpoint_table);

  [[nodiscard]] std::vector<PathNote> Open() const;
  [[nodiscard]] PathNote Add(const PathNote& note) const;
  void Delete(const std::string& name) const;
  void DeleteAllOf(const CheckpointKey& key) const;
  void DropIfEmpty() const { table_.DropIfEmpty(); }

 private:
  const Database& database_;
  OwnTable table_;
};

[[nodiscard]] bool IsPathTable(const Database& database, const std::string& name);

}  // namespace trailgate::sqlite
