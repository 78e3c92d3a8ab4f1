#pragma once

#include <optional>

#include "mapping/pairing.h"
#include "mapping/row_filter.h"

namespace trailgate {

// Whether an update's old image becomes a record of its own, or must at least be whole.
[[nodiscard]] bool WritesBeforeImages(const RuleScope& scope);

// Set if updates or deletes lack old values that the statement needs.
[[nodiscard]] std::optional<Error> FindLoggingError(const RuleScope& scope, const Pairing& pairing,
                                                    const RowFilter& filter, bool target_is_shared);

// Says that `what` needs to know who changes this table, which the source does not record.
[[nodiscard]] Error UserNotLogged(std::string_view what, const TableSchema& table,
                                  const Location& where);

}  // namespace trailgate
