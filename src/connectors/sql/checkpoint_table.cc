#include "connectors/sql/checkpoint_table.h"

#include <fmt/core.h>

#include "connectors/sql/object_names.h"

namespace trailgate::sql {

TableName TableBeside(const TableName& checkpoint_table, std::string_view suffix) {
  return {checkpoint_table.schema, WithSuffix(checkpoint_table.name, suffix)};
}

void CheckCheckpointVersion(const CheckpointKey& key, std::int64_t version) {
  if (version > kCheckpointVersion) {
    throw Error(ErrorCode::kNotSupported,
                fmt::format("the checkpoint of {} in {} has version {}, from a later release",
                            key.group_name, ToString(key.table), version),
                "run this group with the release that wrote it, or a newer one");
  }
}

Error CheckpointMoved(const CheckpointKey& key) {
  return {ErrorCode::kFenced,
          fmt::format("another process has changed the checkpoint of {} in {}", key.group_name,
                      ToString(key.table)),
          "stop the other copy of this Replicat, then start this one; nothing was applied twice"};
}

Error CheckpointTableInUse(const TableName& table) {
  return {ErrorCode::kInUse, fmt::format("{} still holds a checkpoint", ToString(table)),
          "run DELETE REPLICAT for each group that it lists"};
}

Error NotACheckpointTable(const TableName& table) {
  return {ErrorCode::kInUse,
          fmt::format("table {} exists and is not a Trailgate checkpoint table", ToString(table)),
          "give the checkpoint table another name"};
}

}  // namespace trailgate::sql
