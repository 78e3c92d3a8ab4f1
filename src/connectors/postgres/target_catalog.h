#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "connectors/postgres/connection.h"
#include "db/indexed_table.h"

namespace trailgate::postgres {

// What the statements for a column need. Every name in it is qualified and quoted.
struct ColumnSql {
  std::string name;
  // The type under any domain, with no length. A cast to a bounded type would cut a value
  // silently; assignment checks it.
  std::string unbounded_type;
  std::string bounded_type;
  Oid type_id = 0;
  bool is_domain = false;
  // The equality of an index on the column; empty if it has none.
  std::string indexed_equality;
  // GENERATED ALWAYS AS IDENTITY, which no UPDATE may set.
  bool always_identity = false;
};

struct PostgresTable : IndexedTable {
  bool partitioned = false;
  std::vector<ColumnSql> column_sql;
  // As kTypesDigestSql gives it.
  std::string types_digest = "0";
  // The statements that would give this login what it lacks on the table.
  std::string missing_grants;

  // The table and its partitions, but not tables that inherit from it.
  [[nodiscard]] std::string OnlySql() const {
    return (partitioned ? "" : "ONLY ") + Identifier(name);
  }
};

// `replica_role`: the session has session_replication_role = replica.
[[nodiscard]] std::shared_ptr<const PostgresTable> DescribeTargetTable(Connection& connection,
                                                                       const TableName& name,
                                                                       bool replica_role);

// As Catalog::DescribeTogether().
[[nodiscard]] std::vector<std::shared_ptr<const TargetTable>> DescribeTargetTables(
    Connection& connection, std::span<const TableName> names, bool replica_role);

[[nodiscard]] std::vector<ListedTable> ListTargetTables(Connection& connection);

// Whether the table, or a partition of it, is published to a logical slot.
[[nodiscard]] bool IsTableCaptured(Connection& connection, const TableName& table);

// The partition of `table` with these bounds or, if they are no longer known, with this name.
[[nodiscard]] std::optional<TableName> FindPartition(Connection& connection, const TableName& table,
                                                     const std::string& name,
                                                     const std::string& bounds);

// The statement that lets this login turn off triggers and foreign keys for itself.
[[nodiscard]] std::string ReplicaRoleGrant(const Connection& connection);

}  // namespace trailgate::postgres
