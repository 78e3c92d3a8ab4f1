#pragma once

#include <string>

#include "db/write_plan.h"

// The SQL for a shape. Values are parameters, in the shape's order.
namespace trailgate::postgres {

// Each parameter is one text.
[[nodiscard]] std::string OneRowSql(const WriteShape& shape);

// Each parameter is an array of text, with an element for each row. Sending arrays of the columns'
// own types would flatten those that are arrays themselves.
[[nodiscard]] std::string ManyRowsSql(const WriteShape& shape);

[[nodiscard]] std::string CopySql(const WriteShape& shape);

// For Target::ReadRows(). Each parameter is one text.
[[nodiscard]] std::string MatchingRowsSql(const WriteShape& shape);

// For Target::LockRows(). Each parameter is an array of text.
[[nodiscard]] std::string LockingRowsSql(const WriteShape& shape);

// As Target::Render(): for a person, with the values written out.
[[nodiscard]] std::string LiteralRowSql(const WriteShape& shape, std::span<const Value> row);

}  // namespace trailgate::postgres
