#pragma once

#include <string>

namespace trailgate {

// Something that the Replicats of one target remember there about where its changes come from.
struct PathNote {
  // Unique in the target: up to 100 characters of ASCII.
  std::string name;
  // CheckpointKey::group_id of the Replicat with whose checkpoint it is deleted.
  std::string owner;
  std::string body;
};

}  // namespace trailgate
