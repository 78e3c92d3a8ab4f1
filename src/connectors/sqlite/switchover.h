#pragma once

#include <memory>

#include "base/log.h"
#include "db/address.h"
#include "db/switchover.h"

namespace trailgate::sqlite {

[[nodiscard]] std::unique_ptr<Switchover> OpenSwitchover(const DatabaseAddress& address, Log& log);

}  // namespace trailgate::sqlite
