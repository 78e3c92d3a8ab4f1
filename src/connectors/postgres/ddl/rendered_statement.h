#pragma once

#include <string>

#include "model/ddl.h"

namespace trailgate::postgres {

// Stands in, for filters and reports, where the user's own statement cannot be singled out.
[[nodiscard]] std::string RenderedStatement(const Ddl& ddl);

}  // namespace trailgate::postgres
