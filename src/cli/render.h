#pragma once

#include <iosfwd>

#include "admin/check.h"
#include "admin/result.h"

namespace trailgate {

// A warning goes to `errors`.
void Render(const Message& message, std::ostream& out, std::ostream& errors);

void Render(const Error& error, std::ostream& errors);

// The errors go to `errors`, and all else to `out`, with the verdict last.
void Render(const CheckResult& result, std::ostream& out, std::ostream& errors);

}  // namespace trailgate
