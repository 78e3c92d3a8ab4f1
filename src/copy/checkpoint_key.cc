#include "copy/checkpoint_key.h"

#include <fmt/core.h>
#include <xxhash.h>

#include "model/trail_name.h"

namespace trailgate {
namespace {

// Every home that applies a topic must come to the same one. A topic's name may be too long.
std::string CheckpointIdOf(const Group& replicat) {
  if (!IsKafkaTrail(replicat.trail)) {
    return replicat.id;
  }
  const std::string topic = TopicOfTrail(replicat.trail);
  return fmt::format("topic-{:016x}", XXH3_64bits(topic.data(), topic.size()));
}

}  // namespace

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
