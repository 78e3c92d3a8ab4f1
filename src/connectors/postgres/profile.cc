#include "connectors/postgres/connection.h"
#include "connectors/postgres/postgres.h"

namespace trailgate::postgres {

// A restored copy of a cluster has its system identifier, but not its start time.
DatabaseProfile ReadProfile(const DatabaseAddress& address) {
  Connection connection(address, Connection::Purpose::kReading);
  const Result result = connection.Execute(R"(
      SELECT concat_ws(' ', pg_postmaster_start_time(), current_setting('port'),
                       current_database()) AS identity,
             current_setting('max_identifier_length') AS longest_name)");
  DatabaseProfile profile{
      .identity = result.First().Text("identity"),
      .has_schemas = true,
      .longest_name = static_cast<std::size_t>(result.First().Integer("longest_name"))};
  const Result slots = connection.Execute(
      "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()");
  for (const ResultRow& slot : slots.Rows()) {
    profile.registrations.push_back(slot.Text("slot_name"));
  }
  return profile;
}

}  // namespace trailgate::postgres
