#pragma once

#include <string>
#include <string_view>

#include "model/table_name.h"

namespace trailgate::mysql {

[[nodiscard]] std::string Identifier(std::string_view name);
[[nodiscard]] std::string Identifier(const TableName& table);

// No sql_mode lets the text end the literal early.
[[nodiscard]] std::string Literal(std::string_view text);
void AppendLiteral(std::string& sql, std::string_view text);

}  // namespace trailgate::mysql
