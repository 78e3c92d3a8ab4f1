#pragma once

#include <string>
#include <string_view>

// The tables, in kAdminSchema, in which a source remembers how its tables were, and the functions
// that keep them. Rows are only inserted, or deleted if nobody else is doing so: two statements
// never wait for each other here.
namespace trailgate::postgres {

// Published. A row is a SchemaEvent, and is deleted as soon as it is logged. The rows of CREATE
// TABLE AS are logged before its event, so that one stays, without any text, until slots pass it.
inline constexpr std::string_view kEventTable = "schema_event";

// The names and parents that tables had before a change which some slot has yet to pass.
inline constexpr std::string_view kFormerTable = "former_table";

// Safe to repeat. It must come before CreateDescribersSql().
[[nodiscard]] std::string CreateStoreSql();

// Brings what is remembered up to date, and logs nothing.
[[nodiscard]] std::string RememberAllSql();

}  // namespace trailgate::postgres
