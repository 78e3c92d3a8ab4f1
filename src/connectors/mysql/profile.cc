#include "connectors/mysql/connection.h"
#include "connectors/mysql/doors.h"

namespace trailgate::mysql {

// Any login can name the tables of all databases, so the identity is the server's.
DatabaseProfile ReadProfile(const DatabaseAddress& address) {
  constexpr std::size_t kLongestTableName = 64;
  Connection connection(address);
  const Result result = connection.Execute(
      "SELECT CONCAT_WS(' ', @@hostname, @@port, @@server_id, @@datadir) AS identity");
  return {.identity = result.First().Text("identity"), .longest_name = kLongestTableName};
}

}  // namespace trailgate::mysql
