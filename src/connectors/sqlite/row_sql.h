#pragma once

#include <span>
#include <string>

#include "db/write_plan.h"

// The SQL for a shape.
namespace trailgate::sqlite {

// Its parameters are those of sql::InsertedValues().
[[nodiscard]] std::string InsertSql(const WriteShape& shape);

// Its parameters are a row of the plan.
[[nodiscard]] std::string UpdateOrDeleteSql(const WriteShape& shape);

// For Target::ReadRows(). Its parameters are the values to match.
[[nodiscard]] std::string MatchingRowsSql(const WriteShape& shape);

// As Target::Render().
[[nodiscard]] std::string RenderRow(const WriteShape& shape, std::span<const Value> row);

}  // namespace trailgate::sqlite
