#pragma once

#include <memory>
#include <optional>
#include <string>

#include "connectors/postgres/schema/definition.h"
#include "db/table_maker.h"

namespace trailgate::postgres {

// A table to make, in PostgreSQL's own terms, whichever engine it comes from.
struct Blueprint {
  explicit Blueprint(const TableMaker::NewTable& table);

  // What the target calls the table itself, or one of its partitions or sequences.
  [[nodiscard]] TableName NameOf(const TableName& part) const {
    return Renamed(part, {definition->name, name});
  }
  [[nodiscard]] std::string IndexNameOf(const std::string& index) const;

  // The name that a partitioned table has until all its partitions exist. They may be too many for
  // one transaction.
  [[nodiscard]] TableName UnfinishedName() const;

  [[nodiscard]] static TableName Renamed(const TableName& part, const TablePair& table);

  // Its `stored` is never empty.
  std::shared_ptr<const PostgresDefinition> definition;
  TableName name;
};

// Empty if it has none, or one that PostgreSQL cannot hold.
[[nodiscard]] std::optional<Clause> DefaultFor(const TableDefinition::Column& column);

}  // namespace trailgate::postgres
