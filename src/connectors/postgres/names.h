#pragma once

#include <string_view>

// What Trailgate calls the objects that it creates in a database.
namespace trailgate::postgres {

// Every operation, table by table. A table joins only once it has a replica identity, since
// PostgreSQL refuses to update or delete from a published table that has none.
inline constexpr std::string_view kPublication = "trailgate";

// Inserts and truncates, which need no identity, of whole schemas. It catches the rows of
// CREATE TABLE AS, which are logged before an event trigger can publish their table.
inline constexpr std::string_view kInsertPublication = "trailgate_inserts";

// Owned by whichever role first needs it.
inline constexpr std::string_view kSchema = "trailgate";

// Owned by a superuser. Superusers write only here: a table's owner could attach code to it.
inline constexpr std::string_view kAdminSchema = "trailgate_admin";

// Marks a checkpoint table of any name, so that it is never captured.
inline constexpr std::string_view kCheckpointComment = "Trailgate checkpoints";

// On each table whose writes a cut-over has blocked.
inline constexpr std::string_view kBlockTrigger = "trailgate_write_block";

// Set to "on" by the sessions that apply changes, which that trigger lets through.
inline constexpr std::string_view kApplyingSetting = "trailgate.applying";

// Run before creating any of them, as two groups that start together would both find it missing.
inline constexpr std::string_view kTakeTurnsSql =
    "SELECT pg_catalog.pg_advisory_xact_lock(pg_catalog.hashtext('trailgate'));";

// Run before creating what event triggers use, which then belongs to the cluster's first superuser.
// The login may be one for today only, and the triggers must go on working.
inline constexpr std::string_view kActAsFirstSuperuserSql =
    "SELECT pg_catalog.set_config('role', rolname, true) FROM pg_catalog.pg_roles "
    "WHERE oid = 10 AND rolsuper;";

}  // namespace trailgate::postgres
