#include "copy/checkpoint_key.h"

#include <fmt/core.h>

namespace trailgate {

CheckpointKey CheckpointKeyOf(const Group& replicat) {
  return {replicat.checkpoint_table.value_or(TableName()), replicat.name, replicat.id};
}

void CreateCheckpointOnce(Group& replicat, Target& target, Log& log) {
  if (replicat.checkpoint_table) {
    return;
  }
  const CheckpointKey key{target.CreateCheckpointTable(replicat.requested_checkpoint_table),
                          replicat.name, replicat.id};
  target.CreateCheckpoint(key);
  replicat.checkpoint_table = key.table;
  SaveGroup(replicat);
  log.Info(fmt::format("The checkpoint is kept in {}.", ToString(key.table)));
}

}  // namespace trailgate
