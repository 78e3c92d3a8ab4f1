#pragma once

#include <string>
#include <vector>

#include "connectors/mysql/target/own_table.h"
#include "db/target.h"

namespace trailgate::mysql {

// The notes of Target::OpenNotes().
class PathStore {
 public:
  PathStore(Connection& connection, const TableName& checkpoint_table);

  [[nodiscard]] std::vector<PathNote> Open() const;
  [[nodiscard]] PathNote Add(const PathNote& note) const;
  void Delete(const std::string& name) const;
  void DeleteAllOf(const CheckpointKey& key) const;
  void DropIfEmpty() const { table_.DropIfEmpty(); }

 private:
  OwnTable table_;
};

}  // namespace trailgate::mysql
