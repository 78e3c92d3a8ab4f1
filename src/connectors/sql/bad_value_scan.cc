#include "connectors/sql/bad_value_scan.h"

#include <fmt/format.h>

#include "model/date_text.h"

namespace trailgate::sql {

std::vector<BadValues> BadValueScan::Run(const std::vector<TableSchema>& tables) const {
  std::vector<BadValues> found;
  for (const TableSchema& table : tables) {
    std::vector<std::string> counts;
    const std::size_t first = found.size();
    for (const Column& column : table.columns) {
      const BadValues::Kind kind =
          HasDate(column.type.logical) ? BadValues::Kind::kBadDate : BadValues::Kind::kNulInText;
      counts.push_back(fmt::format("count(CASE WHEN {} THEN 1 END)", test(column.name, kind)));
      found.push_back({.table = table.table.name, .column = column.name, .kind = kind});
    }
    if (counts.empty()) {
      continue;
    }
    const std::vector<std::int64_t> rows =
        query(fmt::format("{}", fmt::join(counts, ", ")), table.table.name);
    for (std::size_t index = 0; index < rows.size(); ++index) {
      found.at(first + index).rows = rows[index];
    }
  }
  std::erase_if(found, [](const BadValues& values) { return values.rows == 0; });
  return found;
}

}  // namespace trailgate::sql
