#pragma once

#include <memory>

#include "base/log.h"
#include "db/address.h"
#include "db/table_maker.h"

namespace trailgate::sqlite {

[[nodiscard]] std::unique_ptr<TableMaker> OpenTableMaker(const DatabaseAddress& address, Log& log);

}  // namespace trailgate::sqlite
