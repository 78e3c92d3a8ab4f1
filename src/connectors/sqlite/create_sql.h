#pragma once

#include <functional>
#include <optional>
#include <string>

#include "db/table_maker.h"

namespace trailgate::sqlite {

// The target's name for the table that a key points at; empty to leave the key out.
using ParentFinder = std::function<std::optional<std::string>(const TableDefinition::ForeignKey&)>;

// With its primary and foreign keys, which SQLite cannot add later.
[[nodiscard]] std::string CreateTableSql(const TableMaker::NewTable& table,
                                         const ParentFinder& parent_of);

}  // namespace trailgate::sqlite
