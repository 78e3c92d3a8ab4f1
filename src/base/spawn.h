#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace trailgate {

struct SpawnOptions {
  // The descriptor that becomes its standard output.
  int output = -1;
  // Its standard error goes there too.
  bool joins_errors = false;
  // Otherwise it reads /dev/null.
  bool keeps_input = false;
  // Otherwise it has only the three standard ones.
  bool keeps_descriptors = false;
  bool leads_process_group = false;
  // NAME=value, ahead of this process's own.
  std::vector<std::string> variables;
};

// Starts the program at the path `words[0]`, with every signal at its default. The caller reaps it.
[[nodiscard]] pid_t Spawn(std::vector<std::string> words, SpawnOptions options);

}  // namespace trailgate
