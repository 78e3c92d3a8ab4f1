#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "model/table_definition.h"

// Names for the indexes and other parts of a new table, in engines where a name must be unique
// beyond its table. They are the same at each attempt, and at most 63 bytes long.
namespace trailgate::sql {

inline constexpr std::size_t kLongestName = 63;

// The name of a part of the table `from`, made to start with `to` instead.
[[nodiscard]] std::string PartName(std::string_view part, std::string_view from,
                                   std::string_view to);

[[nodiscard]] std::string IndexName(const TableDefinition& table,
                                    const TableDefinition::Index& index, std::string_view to);

// Cuts `name` between characters, if both do not fit.
[[nodiscard]] std::string WithSuffix(std::string_view name, std::string_view suffix);
// For when something else has `name`.
[[nodiscard]] std::string SpareName(std::string_view name, std::string_view table);

// The name that SpareName() was given, or its start. Any other name stays as it is.
[[nodiscard]] std::string_view WithoutSpareSuffix(std::string_view name);

// `name`, or else its first spare that is not taken.
[[nodiscard]] std::string FreeName(std::string name, std::string_view table,
                                   const std::function<bool(const std::string&)>& is_taken);

}  // namespace trailgate::sql
