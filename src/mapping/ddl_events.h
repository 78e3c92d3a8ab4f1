#pragma once

#include <vector>

#include "expr/context.h"
#include "mapping/event.h"
#include "params/settings.h"

// EVENTACTIONS on the clauses of the DDL parameter.
namespace trailgate {

// Throws if a SHELL action's variable asks for what no schema change has, such as a column.
void CheckDdlEvents(const GroupSettings& settings, const ProcessFacts& process);

// `place` must have its `ddl`.
[[nodiscard]] Event FireForDdl(const EventActions& actions, const GroupSettings& settings,
                               const ProcessFacts& process, const ChangeContext& place);

// The schema change at `place`, as expressions and events see it.
[[nodiscard]] ChangeContext ContextOfDdl(const Ddl& ddl, const ChangeContext& place);

}  // namespace trailgate
