#pragma once

#include <string>

// SQL tests on pg_class `c`, shared by our own queries and by the event trigger.
namespace trailgate::postgres {

// A user's table, partitioned or not, and neither temporary nor one of ours.
[[nodiscard]] std::string IsUserTableSql();

// Its replica identity is an index that the log carries whole.
[[nodiscard]] std::string HasKeyIdentitySql(int server_version);

// pg_attribute `a` is part of the index that is its replica identity.
[[nodiscard]] std::string IsInKeyIdentitySql();

// From version 18, a virtual generated column makes updates fail under REPLICA IDENTITY FULL.
[[nodiscard]] std::string ForbidsWholeRowsSql(int server_version);

// It is listed in our publication under its own name.
[[nodiscard]] std::string IsPublishedSql();

}  // namespace trailgate::postgres
