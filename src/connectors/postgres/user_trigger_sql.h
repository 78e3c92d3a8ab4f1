#pragma once

#include <string>
#include <string_view>

// Which tables need the trigger of user_log.h, for our own use and for an event trigger's.
//
// A statement fires only the triggers of the table that it names. So a table that records its users
// has one, as has each of its partitions, and each table above it through which it can be written.
namespace trailgate::postgres {

struct UserTriggerScope {
  // Of the function to call.
  std::string_view schema;
  // A query for the OIDs of the tables to look at, with all below them.
  std::string_view tables;
  // A FROM item with schema_pattern and table_pattern: tables that are to start recording.
  std::string_view rules;
  // Partitions inherit a trigger for each row, which stands in until they have their own.
  bool covers_new_partitions = false;
};

// Gives `id`, a table, and `statements` that it still needs. Running them may call for more.
[[nodiscard]] std::string MissingUserTriggersSql(const UserTriggerScope& scope);

// The same, to remove the triggers of `tables`, and then those that served only them.
[[nodiscard]] std::string UnwantedUserTriggersSql(std::string_view tables);

// Superuser only: has new tables given their triggers inside their CREATE.
[[nodiscard]] std::string CreateUserEventTriggerSql();

}  // namespace trailgate::postgres
