#include "connectors/postgres/switchover/table_tree.h"

#include <algorithm>
#include <set>

namespace trailgate::postgres {

std::vector<Oid> WithPartitions(const TableDirectory& directory,
                                std::span<const TableName> tables) {
  const std::set<TableName> names(tables.begin(), tables.end());
  const auto is_named = [&](const SourceTable* table) {
    return names.contains(table->listed.name);
  };
  std::vector<Oid> ids;
  for (const auto& [id, table] : directory.Tables()) {
    if (std::ranges::any_of(directory.Lineage(table), is_named)) {
      ids.push_back(id);
    }
  }
  return ids;
}

}  // namespace trailgate::postgres
