#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/postgres/connection.h"
#include "model/schema.h"

// The forms in which rows pass from one server's COPY to another's: whole rows, with no header or
// trailer, so that those of several reads can be joined.
namespace trailgate::postgres {

inline constexpr std::string_view kTextFormat = "PostgreSQL text";

// A signature, flags, and the length of an extension.
inline constexpr std::string_view kBinaryHeader{"PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19};
inline constexpr std::string_view kBinaryTrailer = "\377\377";

// Names the binary form of these columns, and their types in it; or kTextFormat, unless every
// server reads that form as it would the text.
[[nodiscard]] std::string FastestFormat(Connection& connection, const TableName& table,
                                        std::span<const std::string> columns);

[[nodiscard]] std::vector<std::string> LoggedColumnNames(const TableSchema& table);

}  // namespace trailgate::postgres
