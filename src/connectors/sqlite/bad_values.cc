#include "connectors/sqlite/bad_values.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include "connectors/sql/bad_value_scan.h"
#include "connectors/sqlite/database.h"

namespace trailgate::sqlite {

std::vector<BadValues> FindBadValues(const DatabaseAddress& address,
                                     const std::vector<TableSchema>& tables) {
  const Database database = OpenDatabase(address, Database::Role::kSource);
  // No column here is taken for a date.
  const auto test = [](const std::string& column, BadValues::Kind /*kind*/) {
    return fmt::format("instr({}, char(0)) > 0", QuotedName(column));
  };
  const auto query = [&](const std::string& aggregates, const TableName& table) {
    Statement row(database, fmt::format("SELECT {} FROM {}", aggregates, QuotedName(table.name)));
    std::vector<std::int64_t> counts(row.Next() ? sqlite3_column_count(row.Handle()) : 0);
    for (std::size_t index = 0; index < counts.size(); ++index) {
      counts[index] = row.Integer(static_cast<int>(index));
    }
    return counts;
  };
  return sql::BadValueScan{test, query}.Run(tables);
}

}  // namespace trailgate::sqlite
