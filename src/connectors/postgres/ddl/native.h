#pragma once

#include <string>
#include <vector>

#include "base/log.h"
#include "connectors/postgres/connection.h"
#include "model/ddl.h"

namespace trailgate::postgres {

// The statements by which a plain copy follows Ddl::native, to be run in order in one transaction.
// One may hold several commands.
// `ddl` has the target's names, and a table that is to be emptied has been. Changes nothing, and
// leaves an open transaction usable. `log` hears of what is left out. Throws kNotSupported if the
// target cannot follow it.
[[nodiscard]] std::vector<std::string> RenderNative(const Ddl& ddl, Connection& target, Log& log);

// The rest: they add enum labels, which must be committed before anything can use them. Run them
// first, one by one, on another connection. They are safe to repeat, do not wait for `target`, and
// are harmless if the change is then rolled back. Mostly there are none.
[[nodiscard]] std::vector<std::string> RenderNewLabels(const Ddl& ddl, Connection& target);

}  // namespace trailgate::postgres
