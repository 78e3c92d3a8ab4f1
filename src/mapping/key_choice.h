#pragma once

#include "mapping/pairing.h"

namespace trailgate {

// Fills in how the layout's rows are found: by a MAP's KEYCOLS, a unique key of the target, the
// source's key, or all columns, whichever first has its old values logged.
void ChooseKey(const RuleScope& scope, Pairing& pairing);

}  // namespace trailgate
