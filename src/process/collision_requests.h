#pragma once

#include <string>
#include <string_view>

#include "apply/applier.h"

namespace trailgate {

// Carries out a SEND request about HANDLECOLLISIONS, between transactions, and returns the reply.
[[nodiscard]] std::string AnswerCollisionRequest(std::string_view request, Applier& applier,
                                                 const GroupSettings& settings,
                                                 const ApplyMemory& memory, Log& log);

}  // namespace trailgate
