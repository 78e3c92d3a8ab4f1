#pragma once

#include <functional>
#include <optional>
#include <string>

#include "db/table_maker.h"

namespace trailgate::sqlite {

// The target's name for the table that a key points at; empty to leave the key out.
using ParentFinder = std::function<std::optional<std::string>(const TableDefinition::ForeignKey&)>;

// These two are empty, or start with a blank.
[[nodiscard]] std::string DeclaredTypeSql(const std::string& type);
[[nodiscard]] std::string DefaultClause(const TableDefinition::Column& column);

[[nodiscard]] std::string ColumnSql(const TableDefinition::Column& column, const std::string& type);

// `table` and `parent` are the target's names.
[[nodiscard]] std::string ForeignKeySql(const TableDefinition& like,
                                        const TableDefinition::ForeignKey& key,
                                        const std::string& table, const std::string& parent);

// With its primary and foreign keys, which SQLite cannot add later.
[[nodiscard]] std::string CreateTableSql(const TableMaker::NewTable& table,
                                         const ParentFinder& parent_of);

}  // namespace trailgate::sqlite
