#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "connectors/postgres/connection.h"

// How a mark of model/journey.h gets into the log: a function inserts it into a published table of
// ours, and deletes it again. Any role could write a message, and a replication origin takes a
// superuser and covers only whole transactions.
namespace trailgate::postgres {

// In kSchema or kAdminSchema. Its one column is the mark.
inline constexpr std::string_view kMarkTable = "origin_mark";

[[nodiscard]] DatabaseFacts FactsWithSite(Connection& connection);

// Creates the table and the function, unless this login has one to use or may not publish them.
void CreateMarkLog(Connection& connection);

struct MarkLog {
  // To call with a mark. Empty if nothing captures the database, or there is a hindrance.
  std::string function;
  std::optional<Error> hindrance;
};

// Between transactions.
[[nodiscard]] MarkLog OpenMarkLog(Connection& connection, const DatabaseAddress& address);

// Has each transaction that the connection begins without a pipeline carry the mark.
void MarkSession(Connection& connection, const DatabaseAddress& address, const std::string& mark);

}  // namespace trailgate::postgres
