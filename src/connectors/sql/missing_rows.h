#pragma once

#include <cstddef>
#include <vector>

#include "db/write_plan.h"

// What WriteShape::if_missing asks of a SQL target.
namespace trailgate::sql {

[[nodiscard]] inline bool InsertsMissingRows(const WriteShape& shape) {
  return shape.operation == Operation::kUpdate && shape.if_missing == IfMissing::kInsert;
}

[[nodiscard]] inline bool IgnoresMissingRows(const WriteShape& shape) {
  return shape.operation != Operation::kInsert && shape.if_missing != IfMissing::kRefuse &&
         !InsertsMissingRows(shape);
}

struct InsertedValue {
  WrittenColumn column;
  // Index into the row that WritePlan::Row() gives.
  std::size_t place = 0;
};

// What an insert takes from a row: all that is assigned, and what only `match` supplies.
[[nodiscard]] std::vector<InsertedValue> InsertedValues(const WriteShape& shape);

}  // namespace trailgate::sql
