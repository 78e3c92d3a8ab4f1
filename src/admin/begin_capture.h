#pragma once

#include "base/log.h"
#include "db/capture_setup.h"
#include "params/settings.h"

namespace trailgate {

// Registers a new Extract with its source, and notes what it must know of the time before its first
// start. Returns where it begins. Its tables are to be logged already; `settings` is null while it
// has no parameter file.
[[nodiscard]] SourcePosition BeginCapture(const std::string& extract, const GroupSettings* settings,
                                          CaptureSetup& setup, Log& log);

}  // namespace trailgate
