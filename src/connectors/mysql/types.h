#pragma once

#include <string>
#include <string_view>
#include <vector>

// A type is given as information_schema's COLUMN_TYPE spells it, such as "int(10) unsigned".
namespace trailgate::mysql {

// Its first word, in lower case.
[[nodiscard]] std::string BaseTypeName(std::string_view native);

// Those of an ENUM or a SET.
[[nodiscard]] std::vector<std::string> LabelsOf(std::string_view native);

// Takes a time, which a server writes with all the digits of its type.
[[nodiscard]] std::string_view WithoutIdleZeros(std::string_view time);

}  // namespace trailgate::mysql
