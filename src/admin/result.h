#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace trailgate {

enum class Severity : std::uint8_t { kInfo, kWarning };

struct Message {
  Severity severity = Severity::kInfo;
  std::string text;
};

// What one command did. A command that failed may still have messages from before its failure.
struct CommandResult {
  std::vector<Message> messages;
  std::optional<Error> error;
};

}  // namespace trailgate
