#pragma once

#include <iosfwd>

#include "admin/result.h"

namespace trailgate {

// Replies go to `out`; warnings and the error go to `errors`.
void Render(const CommandResult& result, std::ostream& out, std::ostream& errors);

}  // namespace trailgate
