#pragma once

#include <string_view>

#include "model/position.h"

// Where a schema change commits by itself, a crash may leave it made, and the records of loads as
// they were. Until the Replicat has finished that transaction, they say nothing sure of its tables.
namespace trailgate {

// Call before the change is made.
void NoteUnbookedChange(std::string_view replicat, Csn csn);

// Its transaction, or 0 if there has been none.
[[nodiscard]] Csn LastUnbookedChange(std::string_view replicat);

void ForgetUnbookedChange(std::string_view replicat);

}  // namespace trailgate
