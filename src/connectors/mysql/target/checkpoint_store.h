#pragma once

#include <optional>

#include "connectors/mysql/target/own_table.h"

namespace trailgate::mysql {

// The checkpoint table of a target. The methods are those of Target.
class CheckpointStore {
 public:
  explicit CheckpointStore(Connection& connection) : connection_(connection) {}

  [[nodiscard]] TableName CreateTable(const std::optional<TablePattern>& name) const;
  [[nodiscard]] std::optional<CheckpointTable> Describe(
      const std::optional<TablePattern>& name) const;
  void DropTable(const TablePattern& name) const;
  void Create(const CheckpointKey& key) const;
  void Delete(const CheckpointKey& key) const;
  [[nodiscard]] std::optional<Checkpoint> Load(const CheckpointKey& key) const;

  // Within the open transaction.
  void Move(const CheckpointKey& key, const Checkpoint& expected, const Checkpoint& next) const;

  // The same in two parts, for a caller who sends the statement itself and sees it touch one row.
  [[nodiscard]] std::string MoveSql(const CheckpointKey& key, const Checkpoint& expected,
                                    const Checkpoint& next) const;
  void AfterMove(const CheckpointKey& key, const Checkpoint& expected,
                 const Checkpoint& next) const;

 private:
  [[nodiscard]] OwnTable Stored(const TableName& name) const;
  [[nodiscard]] OwnTable Named(const std::optional<TablePattern>& name) const;

  Connection& connection_;
};

}  // namespace trailgate::mysql
