#pragma once

#include <string>
#include <vector>

#include "connectors/postgres/own_table.h"
#include "db/target.h"

namespace trailgate::postgres {

// The notes of Target::OpenNotes().
class PathStore {
 public:
  PathStore(Connection& connection, const TableName& checkpoint_table);

  [[nodiscard]] std::vector<PathNote> Open() const;
  [[nodiscard]] std::vector<PathNote> Add(std::span<const PathNote> notes) const;
  void Delete(const std::string& name) const;
  void DeleteAllOf(const CheckpointKey& key) const;
  void DropIfEmpty() const;

 private:
  Connection& connection_;
  TableName checkpoint_table_;
  OwnTable table_;
};

}  // namespace trailgate::postgres
