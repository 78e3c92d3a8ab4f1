#pragma once

#include <memory>
#include <span>
#include <string>

#include "admin/sync/request.h"
#include "db/database_profile.h"

// The TABLE and MAP statements that `trailgate sync` writes, with their comments.
namespace trailgate {

// With a pattern for all tables, if it names none.
[[nodiscard]] SyncScope WithDefaultTables(SyncScope scope, const DatabaseProfile& source);

// These two take the result of the above.
[[nodiscard]] std::string ExtractStatements(const SyncScope& scope, bool captures_ddl);

// Only a history needs the source's `tables`.
[[nodiscard]] std::string ReplicatStatements(
    const SyncScope& scope, const DatabaseProfile& source, const DatabaseProfile& target,
    std::span<const std::shared_ptr<const TableSchema>> tables);

[[nodiscard]] std::string NewColumnStatements(bool captures_ddl);

// For an Extract. ExtractStatements() includes them.
[[nodiscard]] std::string SchemaChangeStatements(bool captures_ddl);

// Empty unless the command gives a rule for bad values.
[[nodiscard]] std::string ValueRuleStatements(const SyncRequest& request);

}  // namespace trailgate
