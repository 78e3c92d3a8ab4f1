#pragma once

#include <memory>

#include "connectors/kafka/target/settings.h"
#include "db/publisher.h"

namespace trailgate::kafka {

// Writes the records of record.h, and refuses one above `most_bytes`.
[[nodiscard]] std::unique_ptr<ChangeEncoder> MakeRecordEncoder(const PublishedTable& table,
                                                               const TargetSettings& settings,
                                                               std::size_t most_bytes);

}  // namespace trailgate::kafka
