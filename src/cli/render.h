#pragma once

#include <iosfwd>

#include "admin/check.h"
#include "admin/result.h"

namespace trailgate {

// Replies go to `out`; warnings and the error go to `errors`.
void Render(const CommandResult& result, std::ostream& out, std::ostream& errors);

// The errors go to `errors`, and all else to `out`, with the verdict last.
void Render(const CheckResult& result, std::ostream& out, std::ostream& errors);

}  // namespace trailgate
