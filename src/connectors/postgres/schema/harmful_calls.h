#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "connectors/postgres/connection.h"

// A source user's expressions run on the target with the rights of Trailgate's login. The source
// lists what they call. Whether that is harmless is for the target to say, as its own is what runs.
namespace trailgate::postgres {

// An SQL expression that lists, as ReadColumnNames() reads them, the functions and operators in
// `tree` that may do harm. That is an SQL expression for the text of a pg_node_tree.
[[nodiscard]] std::string CallsSql(std::string_view tree);

// The rows of `query`, which `tree` knows as `z`, with that list as `calls`.
[[nodiscard]] std::string WithCallsSql(std::string_view query, std::string_view tree);

// Such trees, for the rows of ColumnsQuery(), ChecksQuery(), IndexesQuery() and ObjectsQuery().
inline constexpr std::string_view kDefaultTreeSql =
    "(SELECT adbin::text FROM pg_attrdef WHERE oid = z.default_id)";
inline constexpr std::string_view kCheckTreeSql =
    "(SELECT conbin::text FROM pg_constraint WHERE oid = z.id)";
inline constexpr std::string_view kIndexTreeSql =
    "(SELECT nullif(concat(indexprs, indpred), '') FROM pg_index WHERE indexrelid = z.id)";
inline constexpr std::string_view kClauseTreeSql = R"(CASE z.clause_id
  WHEN 0 THEN (SELECT typdefaultbin::text FROM pg_type WHERE oid = ($2::oid[])[z.rank])
  ELSE (SELECT conbin::text FROM pg_constraint WHERE oid = z.clause_id) END)";

// Words that follow "it", about the first of them that the target must not run unasked.
[[nodiscard]] std::optional<std::string> FindHarm(Connection& target,
                                                  std::span<const std::string> calls,
                                                  bool is_default);

}  // namespace trailgate::postgres
