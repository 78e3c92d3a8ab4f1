#pragma once

#include <memory>

#include "connectors/json/format.h"
#include "db/publisher.h"

namespace trailgate::files {

// Writes JSON Lines.
[[nodiscard]] std::unique_ptr<ChangeEncoder> MakeLineEncoder(const PublishedTable& table,
                                                             const json::Format& format);

}  // namespace trailgate::files
