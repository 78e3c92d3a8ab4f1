#include "connectors/sql/conflict_table.h"

#include <fmt/format.h>

#include <array>

#include "connectors/sql/checkpoint_table.h"
#include "db/conflict_table.h"

namespace trailgate::sql {

TableName ConflictTableOf(const TableName& checkpoint_table) {
  return TableBeside(checkpoint_table, "_conflicts");
}

std::string ConflictTableBodySql(const ConflictTypes& types) {
  const std::array<std::string_view, 3> by_kind = {types.text, types.csn, types.time};
  std::string body = fmt::format("id {}", types.serial);
  for (const ConflictColumn& column : kConflictColumns) {
    body += fmt::format(", {} {}", column.name, by_kind.at(static_cast<std::size_t>(column.kind)));
  }
  return body;
}

std::string LatestConflictsSql(std::string_view quoted_table) {
  return fmt::format(
      "SELECT {0} FROM {1} WHERE id > (SELECT max(id) - {2} FROM {1}) "
      "AND id <= (SELECT max(id) FROM {1}) "
      "AND (tied_at IS NOT NULL OR lost_version IS NOT NULL) ORDER BY id",
      fmt::join(kRecalledConflictColumns, ", "), quoted_table, kMostConflictsRecalled);
}

Error NotAConflictTable(const TableName& table) {
  return {ErrorCode::kInUse,
          fmt::format("table {} exists and is not Trailgate's table of conflicts", ToString(table)),
          "rename it, or give the checkpoint table another name"};
}

}  // namespace trailgate::sql
