#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "connectors/sqlite/database.h"
#include "model/column_type.h"

namespace trailgate::sqlite {

// What SQLite turns values into as it stores them in a column. kNone leaves them alone.
enum class Affinity : std::uint8_t { kNone, kText, kInteger, kNumeric, kReal };

[[nodiscard]] Affinity AffinityOf(std::string_view declared_type, bool strict_table);

// Digits that read back exactly, in the form that values of this type have.
[[nodiscard]] std::string RealText(double number, LogicalType type);

// What to bind for a canonical text; empty if a column of this affinity would alter the value.
[[nodiscard]] std::optional<SqlValue> StoredValue(std::string_view text, LogicalType type,
                                                  Affinity affinity);

}  // namespace trailgate::sqlite
