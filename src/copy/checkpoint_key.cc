#include "copy/checkpoint_key.h"

#include <fmt/core.h>
#include <xxhash.h>

#include "model/trail_name.h"

namespace trailgate {
namespace {

// The same in every home that has this Replicat, and another for any other Replicat.
std::string CheckpointIdOf(const Group& replicat) {
  if (!IsKafkaTrail(replicat.trail)) {
    return replicat.id;
  }
  const std::string names = fmt::format("{} {}", replicat.name, TopicOfTrail(replicat.trail));
  return fmt::format("topic-{:016x}", XXH3_64bits(names.data(), names.size()));
}

}  // namespace

Group AsStoredNow(const Group& replicat) {
  return FindGroup(replicat.name).value_or(replicat);
}

CheckpointKey CheckpointKeyOf(const Group& replicat) {
  return {replicat.checkpoint_table.value_or(TableName()), replicat.name, CheckpointIdOf(replicat)};
}

void CreateCheckpointOnce(Group& replicat, Target& target, Log& log) {
  if (replicat.checkpoint_table) {
    return;
  }
  const CheckpointKey key{target.CreateCheckpointTable(replicat.requested_checkpoint_table),
                          replicat.name, CheckpointIdOf(replicat)};
  target.CreateCheckpoint(key);
  replicat.checkpoint_table = key.table;
  SaveGroup(replicat);
  log.Info(fmt::format("The checkpoint is kept in {}.", ToString(key.table)));
}

}  // namespace trailgate
