#pragma once

#include <cstdint>

#include "base/error.h"
#include "db/target.h"

// What the checkpoint tables of all SQL targets have in common.
namespace trailgate::sql {

inline constexpr std::int64_t kCheckpointVersion = 1;

// Throws if a later release wrote the checkpoint.
void CheckCheckpointVersion(const CheckpointKey& key, std::int64_t version);

[[nodiscard]] Error CheckpointMoved(const CheckpointKey& key);
[[nodiscard]] Error CheckpointTableInUse(const TableName& table);
[[nodiscard]] Error NotACheckpointTable(const TableName& table);

}  // namespace trailgate::sql
