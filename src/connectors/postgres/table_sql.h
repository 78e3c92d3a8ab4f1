#pragma once

#include <string>
#include <string_view>

// SQL tests on pg_class `c`, shared by our own queries and by the event trigger.
namespace trailgate::postgres {

// Which rows a partition holds, in words that another database would use too: those of a hash
// partition start with its parent's OID.
inline constexpr std::string_view kPartitionBoundsSql =
    R"sql(regexp_replace(pg_get_partition_constraintdef(c.oid), '(?<=hash_partition\()''\d+''', '', 'g'))sql";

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

// A statement that publishes the inserts into a new table of ours.
[[nodiscard]] std::string PublishOwnTableSql(std::string_view table);

// A statement for a new table of ours. Default privileges may have given others the right to write
// to it, or to attach a trigger.
[[nodiscard]] std::string RevokeAllSql(std::string_view table);

}  // namespace trailgate::postgres
