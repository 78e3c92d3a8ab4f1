#pragma once

#include <optional>

#include "connectors/postgres/connection.h"
#include "db/target.h"

namespace trailgate::postgres {

// The checkpoint table of a target. The methods are those of Target.
class CheckpointStore {
 public:
  explicit CheckpointStore(Connection& connection) : connection_(connection) {}

  TableName CreateTable(const std::optional<TablePattern>& name);
  [[nodiscard]] std::optional<CheckpointTable> Describe(const std::optional<TablePattern>& name);
  void DropTable(const TablePattern& name);
  void Create(const CheckpointKey& key);
  void Delete(const CheckpointKey& key);
  [[nodiscard]] std::optional<Checkpoint> Load(const CheckpointKey& key);

  // Within the open transaction.
  void Move(const CheckpointKey& key, const Checkpoint& expected, const Checkpoint& next);

  // The same in two parts, for a caller who sends the statement itself.
  [[nodiscard]] static std::string MoveSql(const CheckpointKey& key, const Checkpoint& expected,
                                           const Checkpoint& next);
  void CheckMoved(const CheckpointKey& key, const Result& result) const;

 private:
  [[nodiscard]] static TableName StoredName(const TablePattern& name);
  [[nodiscard]] TableName DefaultName();
  [[nodiscard]] bool Exists(const TableName& table);
  Result Run(const TableName& table, const std::string& sql,
             const std::vector<std::string>& parameters);
  void ThrowIfFailed(const TableName& table, const Result& result) const;

  Connection& connection_;
};

}  // namespace trailgate::postgres
