#pragma once

#include <memory>

#include "base/log.h"
#include "db/address.h"
#include "db/database_profile.h"
#include "db/table_maker.h"

// What a load asks of a target, answered for one that keeps no tables.
namespace trailgate::publish {

[[nodiscard]] DatabaseProfile ReadProfile(const DatabaseAddress& address);

[[nodiscard]] std::unique_ptr<TableMaker> OpenTableMaker(const DatabaseAddress& address, Log& log);

}  // namespace trailgate::publish
