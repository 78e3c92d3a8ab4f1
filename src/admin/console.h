#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "admin/result.h"

namespace trailgate {

enum class Echo : std::uint8_t { kShown, kHidden };

// The shell in which a session runs. A session that serves a remote caller has none.
class Console {
 public:
  virtual ~Console() = default;

  // Each message as it is made, so that it can be seen while its command waits.
  virtual void Show(const Message& message) = 0;

  // Each command's whole result, before the next command begins.
  virtual void Finish(const CommandResult& result) = 0;

  // The line that the user types. Nothing if input is not a terminal. Throws kStopped.
  [[nodiscard]] virtual std::optional<std::string> Ask(const std::string& prompt, Echo echo) = 0;
};

}  // namespace trailgate
