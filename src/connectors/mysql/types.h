#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/column_type.h"

namespace trailgate::mysql {

// `native` is as in information_schema.COLUMNS.COLUMN_TYPE, such as "int(10) unsigned".
// BIT and YEAR are integers, ENUM and SET are text, and a geometry is the server's own bytes.
// TIMESTAMP is an instant. Dates may be zero or impossible, and a TIME negative or beyond a day.
[[nodiscard]] ColumnType ParseColumnType(std::string_view native);

// Those of an ENUM or a SET.
[[nodiscard]] std::vector<std::string> LabelsOf(std::string_view native);

// Its first word, in lower case.
[[nodiscard]] std::string BaseTypeName(std::string_view native);

}  // namespace trailgate::mysql
