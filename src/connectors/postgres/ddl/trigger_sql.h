#pragma once

#include <string>

// The event triggers that log each schema change as a SchemaEvent. They describe only what the
// command touched, and compare that with what is remembered. So they see the effect of a statement,
// however it was written or reached.
namespace trailgate::postgres {

// It must follow CreateStoreSql() and CreateDescribersSql().
[[nodiscard]] std::string CreateChangeTriggersSql(int server_version);

}  // namespace trailgate::postgres
