#pragma once

#include "copy/verify/routes.h"

// What a route's statements mean for a comparison.
namespace trailgate::verify {

// `@GETENV('TRANSACTION', 'CSN') > n`, which passes over what a copy made at n already has.
[[nodiscard]] bool IsCutOff(const Filter& filter);

// Whether a filter of the statement may need the results of its calls.
[[nodiscard]] bool FiltersByLookup(const TableRule& rule);

[[nodiscard]] bool CallsMayWrite(const TableMap& map);

[[nodiscard]] Error CannotCompare(std::string reason, const TableRule& rule);

// Throws if the source's present rows do not say what the target should hold.
void AddCaveats(const Route& route, Caveats& caveats);

}  // namespace trailgate::verify
