#pragma once

#include <optional>
#include <span>
#include <string>

#include "connectors/postgres/schema/dependencies.h"

// Reading the SQL that makes a type, collation, extension or sequence. Two databases give the same
// text for the same definition.
namespace trailgate::postgres {

// A row for each object, or for each clause of a domain. `rank` counts `objects` from 1.
[[nodiscard]] Result QueryObjects(Connection& connection, std::span<const ObjectId> objects);

// The same, with an array of catalogs and one of OIDs as its parameters.
[[nodiscard]] std::string ObjectsQuery();

// An SQL expression: the options of pg_sequence `q`.
inline constexpr std::string_view kSequenceOptionsSql = R"(
  format('START %s INCREMENT %s MINVALUE %s MAXVALUE %s CACHE %s%s', q.seqstart, q.seqincrement,
         q.seqmin, q.seqmax, q.seqcache, CASE WHEN q.seqcycle THEN ' CYCLE' END))";

// These leave out the needs.
[[nodiscard]] Prerequisite ReadPrerequisite(const ResultRow& row);
[[nodiscard]] std::optional<Clause> ReadDomainClause(const ResultRow& row);

// An SQL expression: " COLLATE name", or nothing if `collation` is that of `type`.
[[nodiscard]] std::string CollateSql(std::string_view collation, std::string_view type);

}  // namespace trailgate::postgres
