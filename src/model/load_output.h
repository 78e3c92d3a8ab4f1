#pragma once

#include <cstdint>
#include <string>

namespace trailgate {

// What EXTFILE, RMTFILE or RMTTASK says of a load's destination, beyond its path.
struct LoadOutput {
  // What becomes of a load that the file holds already. These numbers travel between homes.
  enum class Existing : std::uint8_t { kRefuse = 0, kPurge = 1, kAppend = 2 };

  Existing existing = Existing::kRefuse;
  // RMTTASK: the Replicat that applies it, in upper case.
  std::string task;
};

// Where a home keeps what RMTTASK sends, until that Replicat has ended.
[[nodiscard]] inline std::string SpoolOfTask(const std::string& replicat) {
  return "dirdat/tasks/" + replicat + "_";
}

}  // namespace trailgate
