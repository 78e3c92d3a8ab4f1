#pragma once

#include <memory>

#include "base/log.h"
#include "db/address.h"
#include "db/snapshot.h"

namespace trailgate::sqlite {

[[nodiscard]] std::unique_ptr<Snapshot> OpenSnapshot(const DatabaseAddress& address,
                                                     const SnapshotOptions& options, Log& log);

}  // namespace trailgate::sqlite
