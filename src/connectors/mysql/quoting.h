#pragma once

#include <string>
#include <string_view>

#include <vector>
#include "connectors/sql/tokens.h"
#include "model/table_name.h"

namespace trailgate::mysql {

inline constexpr sql::SqlSyntax kSqlDialect{.has_mysql_quoting = true};

[[nodiscard]] std::string Identifier(std::string_view name);
[[nodiscard]] std::string Identifier(const TableName& table);
// `a`, `b`
[[nodiscard]] std::string IdentifierList(const std::vector<std::string>& names);

// No sql_mode lets the text end the literal early.
[[nodiscard]] std::string Literal(std::string_view text);
void AppendLiteral(std::string& sql, std::string_view text);

// The text of a literal as the server writes it, quotes and all.
[[nodiscard]] std::string FromLiteral(std::string_view literal);

}  // namespace trailgate::mysql
