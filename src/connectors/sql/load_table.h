#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "db/target.h"

// The table of TableLoads that every SQL target keeps beside a checkpoint table.
namespace trailgate::sql {

struct LoadColumn {
  enum class Kind : std::uint8_t {
    kName,     // text; together these are the primary key
    kInteger,  // fits 63 bits
    kCsn,      // needs all 64
  };

  std::string_view name;
  Kind kind;
};

// The first two are those of the checkpoint's row.
inline constexpr auto kLoadColumns = std::to_array<LoadColumn>({
    {"group_name", LoadColumn::Kind::kName},
    {"group_key", LoadColumn::Kind::kName},
    {"source_schema", LoadColumn::Kind::kName},
    {"source_table", LoadColumn::Kind::kName},
    {"target_schema", LoadColumn::Kind::kName},
    {"target_table", LoadColumn::Kind::kName},
    {"load_state", LoadColumn::Kind::kInteger},
    {"load_csn", LoadColumn::Kind::kCsn},
    {"copied_csn", LoadColumn::Kind::kCsn},
    {"held_seqno", LoadColumn::Kind::kInteger},
    {"held_rba", LoadColumn::Kind::kInteger},
    {"may_empty", LoadColumn::Kind::kInteger},
    {"lacks_indexes", LoadColumn::Kind::kInteger},
    {"lacks_foreign_keys", LoadColumn::Kind::kInteger},
    {"is_repair", LoadColumn::Kind::kInteger},
    {"is_for_ddl", LoadColumn::Kind::kInteger},
    {"shaped_csn", LoadColumn::Kind::kCsn},
    {"read_csn", LoadColumn::Kind::kCsn},
    {"shape", LoadColumn::Kind::kCsn},
    {"version", LoadColumn::Kind::kInteger},
});

// A table that has all of these is one of ours.
inline constexpr std::string_view kLoadTableMarks = "('group_key', 'load_state', 'held_rba')";

// In the order of kLoadColumns.
using LoadRow = std::array<std::string, kLoadColumns.size()>;

// Checkpoint tables whose long names start alike share one, so drop it only when it is empty.
[[nodiscard]] TableName LoadTableOf(const TableName& checkpoint_table);

// "group_name, group_key, ...": all columns, or those of the primary key.
[[nodiscard]] std::string LoadColumnsSql();
[[nodiscard]] std::string LoadKeySql();

// What stands between the parentheses of CREATE TABLE, given the engine's type for each kind.
[[nodiscard]] std::string LoadTableBodySql(std::string_view name_type,
                                           std::string_view integer_type,
                                           std::string_view csn_type);

[[nodiscard]] LoadRow ToLoadRow(const CheckpointKey& key, const TableLoad& load);

// Holds for the row with the same key, given the engine's way to write a literal.
[[nodiscard]] std::string IsLoadSql(const LoadRow& row,
                                    const std::function<std::string(const std::string&)>& literal);

// In order of pair. Throws if a later release wrote a row, or if one is damaged.
[[nodiscard]] std::vector<TableLoad> FromLoadRows(const CheckpointKey& key,
                                                  std::span<const LoadRow> rows);

[[nodiscard]] Error NotALoadTable(const TableName& table);

}  // namespace trailgate::sql
