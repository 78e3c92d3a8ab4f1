#pragma once

#include <optional>
#include <string>

#include "connectors/sqlite/conflict_store.h"
#include "connectors/sqlite/database.h"
#include "connectors/sqlite/load_store.h"
#include "connectors/sqlite/path_store.h"
#include "db/target.h"

namespace trailgate::sqlite {

// The checkpoint half of Target. SQLite has no schemas, so a name's schema is ignored.
class CheckpointStore {
 public:
  explicit CheckpointStore(const Database& database) : database_(database) {}

  [[nodiscard]] TableName CreateTable(const std::optional<TablePattern>& name) const;
  [[nodiscard]] std::optional<CheckpointTable> Describe(
      const std::optional<TablePattern>& name) const;
  void DropTable(const TablePattern& name) const;

  void Create(const CheckpointKey& key) const;
  void Delete(const CheckpointKey& key) const;
  [[nodiscard]] std::optional<Checkpoint> Load(const CheckpointKey& key) const;

  // In the open transaction.
  void Advance(const CheckpointKey& key, const Checkpoint& expected, const Checkpoint& next) const;

 private:
  // Its stored name; empty if it does not exist. Throws if it is some other table.
  [[nodiscard]] std::optional<TableName> FindTable(const std::string& name) const;

  const Database& database_;
};

[[nodiscard]] bool IsCheckpointTable(const Database& database, const std::string& name);

}  // namespace trailgate::sqlite
