#include "connectors/sql/missing_rows.h"

#include <algorithm>

namespace trailgate::sql {

std::vector<InsertedValue> InsertedValues(const WriteShape& shape) {
  std::vector<InsertedValue> values;
  values.reserve(shape.Width());
  std::size_t place = 0;
  for (const WrittenColumn& column : shape.match) {
    if (!shape.table->columns[column.index].generated &&
        std::ranges::count(shape.assign, column.index, &WrittenColumn::index) == 0 &&
        std::ranges::count(shape.computed, column.index, &ComputedColumn::index) == 0) {
      values.push_back({column, place});
    }
    ++place;
  }
  for (const WrittenColumn& column : shape.assign) {
    values.push_back({column, place++});
  }
  return values;
}

}  // namespace trailgate::sql
