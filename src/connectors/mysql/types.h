#pragma once

#include <string>
#include <string_view>
#include <vector>

// Each takes a type as information_schema's COLUMN_TYPE spells it, such as "int(10) unsigned".
namespace trailgate::mysql {

// Its first word, in lower case.
[[nodiscard]] std::string BaseTypeName(std::string_view native);

// Those of an ENUM or a SET.
[[nodiscard]] std::vector<std::string> LabelsOf(std::string_view native);

}  // namespace trailgate::mysql
