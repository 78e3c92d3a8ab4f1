#include "connectors/sql/refusals.h"

#include <fmt/core.h>

namespace trailgate::sql {

Refusal NoSuchPartition(std::size_t step, const TruncateStep::Part& part) {
  return {
      .step = step,
      .message = fmt::format("the source emptied only its partition {}, and {} has none like it",
                             part.partition, ToString(part.table->name)),
      .remedy = "delete those rows on the target, and run past this point with IGNORETRUNCATES",
      .sql_state = "42P01"};
}

}  // namespace trailgate::sql
