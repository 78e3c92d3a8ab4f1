#pragma once

#include "params/draft.h"

namespace trailgate {

// At the end of a Replicat's file: gives each EXCEPTIONSONLY statement to the MAPs that it serves.
void AttachExceptionMaps(Draft& draft);

}  // namespace trailgate
