#pragma once

#include <functional>

#include "admin/result.h"
#include "copy/verify/verify.h"

namespace trailgate {

struct VerifyResult {
  verify::Finding finding = verify::Finding::kUnknown;
  // It has a view "verification" for each Replicat.
  CommandResult reply;
};

// `show` gets each message as it is made. A failure is in the reply, and never thrown.
[[nodiscard]] VerifyResult RunVerify(const verify::Options& options,
                                     const std::function<void(const Message&)>& show);

}  // namespace trailgate
