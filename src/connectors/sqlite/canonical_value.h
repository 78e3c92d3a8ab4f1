#pragma once

#include "base/storage.h"
#include "connectors/sqlite/database.h"
#include "connectors/sqlite/stored_value.h"
#include "model/value.h"

namespace trailgate::sqlite {

// How the values of a table's column are to be read.
struct ValueForm {
  LogicalType type = LogicalType::kAny;
  Affinity affinity = Affinity::kNone;
};

// The inverse of StoredValue(), for a column of the current row: from this text, it gives back the
// same value in the same storage class. Where no plain text of the type does that, it is marked.
[[nodiscard]] Value CanonicalValue(const Statement& statement, int column, ValueForm form,
                                   Storage& storage);

}  // namespace trailgate::sqlite
