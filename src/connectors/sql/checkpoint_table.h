#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.h"
#include "db/target.h"

// What the checkpoint tables of all SQL targets have in common.
namespace trailgate::sql {

inline constexpr std::int64_t kCheckpointVersion = 1;

// One of Trailgate's other tables. Checkpoint tables whose long names start alike share it.
[[nodiscard]] TableName TableBeside(const TableName& checkpoint_table, std::string_view suffix);

// Throws if a later release wrote the checkpoint.
void CheckCheckpointVersion(const CheckpointKey& key, std::int64_t version);

// From a row of the table, which also has its audit_ts as `microseconds` since 1970.
template <typename Row>
[[nodiscard]] Checkpoint ReadCheckpoint(const CheckpointKey& key, const Row& row) {
  CheckCheckpointVersion(key, row.Integer("version"));
  return {.trail_id = row.Text("trail_id"),
          .position = {static_cast<std::uint32_t>(row.Integer("seqno")),
                       static_cast<std::uint64_t>(row.Integer("rba"))},
          .csn = std::stoull(row.Text("log_csn")),
          .commit_time = Timestamp(std::chrono::microseconds(row.Integer("microseconds"))),
          .changes_applied = static_cast<std::uint64_t>(row.Integer("changes_applied"))};
}

[[nodiscard]] Error CheckpointMoved(const CheckpointKey& key);
[[nodiscard]] Error CheckpointTableInUse(const TableName& table);
[[nodiscard]] Error NotACheckpointTable(const TableName& table);

}  // namespace trailgate::sql
