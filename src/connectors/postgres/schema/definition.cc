#include "connectors/postgres/schema/definition.h"

#include <algorithm>

namespace trailgate::postgres {

std::shared_ptr<TableDefinition> PostgresDefinition::Loosened() const {
  auto loose = std::make_shared<PostgresDefinition>();
  static_cast<TableDefinition&>(*loose) = *TableDefinition::Loosened();
  loose->column_types = column_types;
  loose->server_version = server_version;
  return loose;
}

bool PostgresDefinition::HasLinks() const {
  const auto has_links = [](const StoredTable& table) {
    return !table.foreign_keys.empty() || !table.inherits.empty();
  };
  const auto has_late_checks = [](const auto& object) {
    return std::ranges::any_of(object->clauses, &Clause::late);
  };
  return std::ranges::any_of(stored, has_links) || std::ranges::any_of(AllNeeds(), has_late_checks);
}

Needs PostgresDefinition::AllNeeds() const {
  Needs needs;
  for (const StoredTable& table : stored) {
    needs.insert(needs.end(), table.needs.begin(), table.needs.end());
    for (const StoredTable::Column& column : table.columns) {
      if (column.sequence != nullptr && column.identity.empty()) {
        needs.push_back(column.sequence);
      }
    }
    for (const Clause* const clause : ClausesOf(table)) {
      AddMakeableNeeds(*clause, needs);
    }
  }
  return InDependencyOrder(needs);
}

std::vector<const Clause*> PostgresDefinition::ClausesOf(const StoredTable& table) {
  std::vector<const Clause*> clauses;
  for (const StoredTable::Column& column : table.columns) {
    if (column.default_value) {
      clauses.push_back(&*column.default_value);
    }
  }
  for (const Clause& check : table.checks) {
    clauses.push_back(&check);
  }
  for (const StoredTable::Index& index : table.indexes) {
    clauses.push_back(&index.clause);
  }
  return clauses;
}

}  // namespace trailgate::postgres
