#pragma once

#include <string>
#include <string_view>

#include "connectors/mysql/target/table.h"
#include "model/value.h"

namespace trailgate::mysql {

// Why a column cannot take a value. Empty if it can.
struct Misfit {
  std::string_view sql_state;
  std::string_view reason;

  explicit operator bool() const { return !sql_state.empty(); }
};

// Writes canonical text as SQL. Even in strict mode the server would round 1.5, read 3 as a year
// or as the third label, and fill in a NULL, so those are caught here; they are written as they
// are.
[[nodiscard]] Misfit AppendValue(std::string& sql, const Value& value, const TargetColumn& column,
                                 const ColumnFacts& facts);

}  // namespace trailgate::mysql
