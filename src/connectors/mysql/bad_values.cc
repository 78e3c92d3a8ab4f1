#include "connectors/mysql/bad_values.h"

#include <fmt/core.h>

#include "connectors/mysql/connection.h"
#include "connectors/sql/bad_value_scan.h"

namespace trailgate::mysql {

std::vector<BadValues> FindBadValues(const DatabaseAddress& address,
                                     const std::vector<TableSchema>& tables) {
  Connection connection(address);
  // Date functions give NULL for a zero date, so the tests go by its text.
  const auto test = [](const std::string& column, BadValues::Kind kind) {
    return kind == BadValues::Kind::kNulInText
               ? fmt::format("INSTR(CAST(CONVERT({} USING utf8mb4) AS BINARY), x'00') > 0",
                             Identifier(column))
               : fmt::format(
                     "{0} LIKE '0000-%' OR {0} LIKE '____-00-%' OR {0} LIKE '____-__-00%' "
                     "OR MID({0}, 9, 2) > DAY(LAST_DAY(CONCAT(LEFT({0}, 8), '01')))",
                     fmt::format("CAST({} AS CHAR)", Identifier(column)));
  };
  const auto query = [&](const std::string& aggregates, const TableName& table) {
    connection.StartRows(fmt::format("SELECT {} FROM {}", aggregates, Identifier(table)));
    std::vector<std::int64_t> counts;
    for (auto row = connection.NextRow(); !row.empty(); row = connection.NextRow()) {
      for (const Value& count : row) {
        counts.push_back(std::stoll(std::string(count.Text())));
      }
    }
    return counts;
  };
  return sql::BadValueScan{test, query}.Run(tables);
}

}  // namespace trailgate::mysql
