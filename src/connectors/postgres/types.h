#pragma once

#include <string_view>

#include "connectors/postgres/result.h"
#include "model/column_type.h"

namespace trailgate::postgres {

class Connection;

// Follows a FROM item `a` that has atttypid and atttypmod. Adds base_id and base_modifier, which
// describe the type under any domains, and native_type.
inline constexpr std::string_view kJoinBaseType = R"(
  CROSS JOIN LATERAL (
    WITH RECURSIVE chain(id, modifier, depth) AS (
      SELECT a.atttypid, a.atttypmod, 0
      UNION ALL
      SELECT d.typbasetype, d.typtypmod, depth + 1
      FROM chain JOIN pg_type d ON d.oid = chain.id AND d.typtype = 'd')
    SELECT id AS base_id, modifier AS base_modifier,
           format_type(a.atttypid, a.atttypmod) AS native_type
    FROM chain ORDER BY depth DESC LIMIT 1) base
)";

// These read the columns that kJoinBaseType adds.
[[nodiscard]] ColumnType ReadColumnType(const ResultRow& row);
// Also asks, for money, how many decimals the database's currency has.
[[nodiscard]] ColumnType ReadColumnType(const ResultRow& row, Connection& connection);
[[nodiscard]] bool HasOneTextPerValue(const ResultRow& row);

[[nodiscard]] LogicalType LogicalTypeOf(Oid type);

// The widest built-in type of that kind; text if there is none.
[[nodiscard]] Oid TypeIdFor(LogicalType logical);

// An SQL test on pg_attribute `a`. Before version 12 there is no attgenerated.
[[nodiscard]] std::string_view IsGeneratedSql(int server_version);

}  // namespace trailgate::postgres
