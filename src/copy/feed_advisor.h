#pragma once

#include <memory>

#include "apply/drift_advisor.h"
#include "copy/feed.h"

namespace trailgate {

// It looks for the Replicat's source only when it is asked something.
[[nodiscard]] std::unique_ptr<DriftAdvisor> MakeAdvisor(Stage replicat);

[[nodiscard]] std::unique_ptr<DriftAdvisor> MakeAdvisor(const Feed& feed);

}  // namespace trailgate
