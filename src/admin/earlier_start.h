#pragma once

#include <string>

#include "admin/request.h"
#include "home/group.h"

// GoldenGate's guides register an Extract, load, and only then add it and START it at the load's
// CSN. The source has kept its log since REGISTER, so that works as long as we know from where.
namespace trailgate {

// For an Extract that has just been registered, and has not been added.
void RememberRegistration(const std::string& name, const SourcePosition& position);
void ForgetRegistration(const std::string& name);

// Moves the beginning of an Extract that has captured nothing back to its REGISTER, if that lies at
// or before `csn`. Throws kGap if one of its tables was not being logged by then.
[[nodiscard]] bool BeginAtRegistration(const Request& request, const std::string& name, Csn csn);

}  // namespace trailgate
