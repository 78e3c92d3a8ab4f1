#pragma once

#include <string>

#include "connectors/postgres/connection.h"
#include "model/table_selection.h"

// A superuser's set-up. Inside each DDL statement of the application, an event trigger publishes
// the new tables that a stored rule matches, and keeps a replica identity on every published one.
namespace trailgate::postgres {

// Finds a row once the trigger is installed.
[[nodiscard]] std::string EventTriggerExistsSql();
[[nodiscard]] std::string CreateEventTriggerSql(int server_version);

// Throws if another role has taken the name of our schema, and could so run code as a superuser.
void CheckAdminSchemaOwner(Connection& connection);

void AddCaptureRule(Connection& connection, const TableSelection::Entry& entry);
void RemoveCaptureRule(Connection& connection, const TablePattern& pattern);

// The same for any table of rules.
void RemoveRule(Connection& connection, const std::string& table, const TablePattern& pattern);

// Whether the trigger is active and has a rule that takes in all that `pattern` does.
[[nodiscard]] bool HasCaptureRule(Connection& connection, const TablePattern& pattern);

// In PostgreSQL's dialect. An empty name means the default schema.
[[nodiscard]] std::string ToRegularExpression(const Name& name);

}  // namespace trailgate::postgres
