#pragma once

#include <span>

#include "connectors/postgres/target_catalog.h"

namespace trailgate::postgres {

// As Target::Respell(), outside any transaction.
void RespellValues(Connection& connection, const ColumnSql& column, std::span<Value> values,
                   Storage& storage);

}  // namespace trailgate::postgres
