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
  return {.identity = result.First().Text("identity"),
          .has_schemas = true,
          .longest_name = static_cast<std::size_t>(result.First().Integer("longest_name"))};
}

}  // namespace trailgate::postgres
