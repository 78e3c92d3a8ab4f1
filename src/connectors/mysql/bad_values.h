#pragma once

#include <vector>

#include "db/address.h"
#include "db/bad_values.h"
#include "model/schema.h"

namespace trailgate::mysql {

[[nodiscard]] std::vector<BadValues> FindBadValues(const DatabaseAddress& address,
                                                   const std::vector<TableSchema>& tables);

}  // namespace trailgate::mysql
