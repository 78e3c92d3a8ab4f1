#pragma once

#include "connectors/open.h"

// SQLite as a source; change_log.h says how.
namespace trailgate::sqlite {

[[nodiscard]] std::unique_ptr<CaptureSetup> OpenCaptureSetup(const DatabaseAddress& address,
                                                             Log& log);

[[nodiscard]] std::unique_ptr<Source> OpenSource(const DatabaseAddress& address,
                                                 SourceOptions options, Log& log);

}  // namespace trailgate::sqlite
