#pragma once

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace trailgate {

enum class Severity : std::uint8_t { kInfo, kWarning };

// One part of a reply: a line of text, or a view, which is data that its reader lays out.
struct Message {
  Severity severity = Severity::kInfo;
  std::string text;
  // The name of the view, such as "groups". Both are empty for text.
  std::string view;
  std::shared_ptr<const nlohmann::json> data;
};

// What one command did. A command that failed may still have messages from before its failure.
struct CommandResult {
  // Its name in the table of commands; empty if it was not recognised.
  std::string command;
  std::vector<Message> messages;
  std::optional<Error> error;
};

}  // namespace trailgate
