#pragma once

#include <span>

#include "admin/command.h"

// The commands for the credential store and for encrypted passwords.
namespace trailgate {

[[nodiscard]] std::span<const Command> SecretCommands();

}  // namespace trailgate
