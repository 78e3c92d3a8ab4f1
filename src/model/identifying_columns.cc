#include "model/identifying_columns.h"

#include <algorithm>

namespace trailgate {

std::vector<std::size_t> IdentifyingColumns(const TableSchema& table) {
  const bool has_key = std::ranges::any_of(table.columns, &Column::in_key);
  std::vector<std::size_t> indexes;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (has_key ? table.columns[i].in_key : !table.columns[i].never_logged) {
      indexes.push_back(i);
    }
  }
  return indexes;
}

}  // namespace trailgate
