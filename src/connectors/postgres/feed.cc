#include "connectors/postgres/feed.h"

#include <fmt/core.h>

#include "connectors/postgres/names.h"
#include "connectors/postgres/slot.h"

namespace trailgate::postgres {

std::string PublicationNames() {
  return fmt::format("{},{}", kPublication, kInsertPublication);
}

void CheckNoPublicationSkipped(const Connection& connection) {
  if (const std::optional<std::string>& warning = connection.PublicationWarning()) {
    throw Gap("a publication of Trailgate's was dropped; PostgreSQL says: " + *warning);
  }
}

Error DecodingError(const Result& result) {
  if (result.SqlState() == sql_state::kUndefinedObject ||
      result.SqlState() == sql_state::kNotInPrerequisiteState) {
    return Gap("the source can no longer be decoded; PostgreSQL says: " + result.Message());
  }
  return result.ToError();
}

}  // namespace trailgate::postgres
