#pragma once

#include <span>
#include <string>

#include "connectors/postgres/connection.h"
#include "connectors/postgres/result.h"
#include "db/catalog.h"
#include "model/record.h"

// The types inside a table's arrays, ranges and composites.
namespace trailgate::postgres {

// $1 is the table's OID.
[[nodiscard]] std::string InnerTypesSql(int server_version);

// Gives each column its `parts`, `underlying` and field names, from the answer to that query.
void AddInnerTypes(const Result& result, std::span<TargetColumn> columns);

// As the type is defined now. Asks nothing about the server's own types.
[[nodiscard]] FieldNames ReadFieldNames(Connection& connection, Oid type);

// The log does not describe a table anew when a composite type of its columns is altered. So this
// throws kUnavailable if the description of one of these rows has other fields than the catalog.
void RequirePresentFieldNames(Connection& connection, const RecordBatch& batch);

}  // namespace trailgate::postgres
