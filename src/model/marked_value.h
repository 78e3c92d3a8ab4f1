#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/column_type.h"

// A loose column may hold a value of another type than its own. That value's canonical text then
// follows a mark: the byte 0xFF, which no UTF-8 has, the name of its type, and a colon.
namespace trailgate {

struct MarkedValue {
  // kInteger, kFloat64, kText or kBinary.
  LogicalType type = LogicalType::kText;
  std::string_view text;
};

[[nodiscard]] std::string Marked(const MarkedValue& value);

// Empty if `text` has no mark.
[[nodiscard]] std::optional<MarkedValue> ReadMark(std::string_view text);

}  // namespace trailgate
