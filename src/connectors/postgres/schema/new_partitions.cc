#include "connectors/postgres/schema/new_partitions.h"

#include <fmt/core.h>

namespace trailgate::postgres {
namespace {

// Whether `parent` is partitioned as `original` is, and the name of `partition` is free.
bool AwaitsPartition(Connection& connection, const TableName& parent, const StoredTable& original,
                     const TableName& partition) {
  const Result result =
      connection.Execute(R"(
    SELECT WHERE strpos($2, ' PARTITION BY ' || pg_get_partkeydef(to_regclass($1))) = 1
      AND to_regclass($3) IS NULL)",
                         {Identifier(parent), original.options, Identifier(partition)});
  return !result.Empty();
}

// A table that was attached on the source has left its own copy here, with its name.
TableName NameForPartition(Connection& connection, const TableName& root, TableName name) {
  const Result stranger = connection.Execute(R"(
    WITH RECURSIVE above(id) AS (
      SELECT to_regclass($1)::oid
      UNION SELECT inhparent FROM pg_inherits, above WHERE inhrelid = id)
    SELECT WHERE to_regclass($1) IS NOT NULL
      AND NOT EXISTS (SELECT FROM above WHERE id = to_regclass($2)))",
                                             {Identifier(name), Identifier(root)});
  if (!stranger.Empty()) {
    name.name.insert(0, "part_");
  }
  return name;
}

}  // namespace

bool AddPartitionsTo(Connection& connection, const Blueprint& table, Log& log) {
  const std::vector<StoredTable>& stored = table.definition->stored;
  std::vector<TableName> names = {table.name};
  names.reserve(stored.size());
  bool has_added = false;
  for (std::size_t index = 1; index < stored.size(); ++index) {
    const StoredTable& partition = stored[index];
    const TableName name = NameForPartition(connection, table.name, table.NameOf(partition.name));
    names.push_back(name);
    const TableName parent = names.at(partition.parent);
    if (!AwaitsPartition(connection, parent, stored[partition.parent], name)) {
      continue;
    }
    const Result result =
        connection.Try(fmt::format("CREATE TABLE {} PARTITION OF {} {}{}", Identifier(name),
                                   Identifier(parent), partition.bounds, partition.options));
    result.ThrowIfTransient();
    // The target may well cover those bounds in a way of its own.
    log.Info(result.Failed()
                 ? fmt::format("Partition {} was not added: {}.", ToString(name), result.Message())
                 : fmt::format("Added partition {} to {}.", ToString(name), ToString(parent)));
    has_added = has_added || !result.Failed();
  }
  return has_added;
}

}  // namespace trailgate::postgres
