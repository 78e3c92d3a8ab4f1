#pragma once

#include <vector>

#include "base/storage.h"
#include "connectors/sqlite/database.h"
#include "model/schema.h"
#include "model/value.h"

namespace trailgate::sqlite {

// What a column that is declared so is meant to hold; kOther if that does not say.
[[nodiscard]] LogicalType DeclaredType(const std::string& declared);

// A column's type follows its declaration. That of an expression is kOther: it may differ by row.
[[nodiscard]] std::vector<Column> ResultColumns(const Statement& statement);

// The canonical text of a column of the current row.
[[nodiscard]] Value ResultValue(const Statement& statement, int column, LogicalType type,
                                Storage& storage);

}  // namespace trailgate::sqlite
