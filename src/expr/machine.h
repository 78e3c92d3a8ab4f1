#pragma once

#include <string>

#include "model/schema.h"

namespace trailgate {

// This machine and the account of this process. The domain is what follows the first dot of the
// host's name, so it may be empty.
[[nodiscard]] CaptureOrigin LocalOrigin(std::string group);

}  // namespace trailgate
