#include "connectors/sql/load_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "connectors/sql/checkpoint_table.h"

namespace trailgate::sql {
namespace {

std::string LoadColumnNames(bool key_only) {
  std::string names;
  for (const LoadColumn& column : kLoadColumns) {
    if (!key_only || column.kind == LoadColumn::Kind::kName) {
      names.append(names.empty() ? "" : ", ").append(column.name);
    }
  }
  return names;
}

TableLoad FromLoadRow(const CheckpointKey& key, const LoadRow& row) {
  const auto& [group, id, source_schema, source, target_schema, target, state, csn, copied_at,
               seqno, rba, may_empty, lacks_indexes, lacks_foreign_keys, is_repair, is_for_ddl,
               shaped_at, read_until, shape, version] = row;
  const auto number = [&key](const std::string& text, std::uint64_t least, std::uint64_t most) {
    std::uint64_t value = 0;
    const char* const end = text.data() + text.size();
    const std::from_chars_result read = std::from_chars(text.data(), end, value);
    if (read.ec != std::errc() || read.ptr != end || value < least || value > most) {
      throw Error(ErrorCode::kDamaged,
                  fmt::format("a row of {} in {} has been edited", key.group_name,
                              ToString(LoadTableOf(key.table))),
                  "restore it, or delete the row and run RELOAD TABLE for its table");
    }
    return value;
  };
  CheckCheckpointVersion(key, static_cast<std::int64_t>(number(version, 1, INT32_MAX)));
  using State = TableLoad::State;
  return {.pair = {{source_schema, source}, {target_schema, target}},
          .state = static_cast<State>(number(state, static_cast<std::uint64_t>(State::kLoading),
                                             static_cast<std::uint64_t>(State::kJoined))),
          .csn = number(csn, 0, UINT64_MAX),
          .copied_at = number(copied_at, 0, UINT64_MAX),
          .held_at = {static_cast<std::uint32_t>(number(seqno, 0, UINT32_MAX)),
                      number(rba, 0, INT64_MAX)},
          .may_empty = number(may_empty, 0, 1) != 0,
          .lacks_indexes = number(lacks_indexes, 0, 1) != 0,
          .lacks_foreign_keys = number(lacks_foreign_keys, 0, 1) != 0,
          .is_repair = number(is_repair, 0, 1) != 0,
          .is_for_ddl = number(is_for_ddl, 0, 1) != 0,
          .shaped_at = number(shaped_at, 0, UINT64_MAX),
          .read_until = number(read_until, 0, UINT64_MAX),
          .shape = number(shape, 0, UINT64_MAX)};
}

}  // namespace

TableName LoadTableOf(const TableName& checkpoint_table) {
  return TableBeside(checkpoint_table, "_loads");
}

std::string LoadColumnsSql() {
  return LoadColumnNames(false);
}

std::string LoadKeySql() {
  return LoadColumnNames(true);
}

std::string LoadTableBodySql(std::string_view name_type, std::string_view integer_type,
                             std::string_view csn_type) {
  const std::array<std::string_view, 3> types = {name_type, integer_type, csn_type};
  std::string sql;
  for (const LoadColumn& column : kLoadColumns) {
    sql += fmt::format("{} {} NOT NULL, ", column.name,
                       types.at(static_cast<std::size_t>(column.kind)));
  }
  return fmt::format("{}PRIMARY KEY ({})", sql, LoadKeySql());
}

LoadRow ToLoadRow(const CheckpointKey& key, const TableLoad& load) {
  return {key.group_name,
          key.group_id,
          load.pair.source.schema,
          load.pair.source.name,
          load.pair.target.schema,
          load.pair.target.name,
          std::to_string(static_cast<int>(load.state)),
          std::to_string(load.csn),
          std::to_string(load.copied_at),
          std::to_string(load.held_at.sequence),
          std::to_string(load.held_at.offset),
          load.may_empty ? "1" : "0",
          load.lacks_indexes ? "1" : "0",
          load.lacks_foreign_keys ? "1" : "0",
          load.is_repair ? "1" : "0",
          load.is_for_ddl ? "1" : "0",
          std::to_string(load.shaped_at),
          std::to_string(load.read_until),
          std::to_string(load.shape),
          std::to_string(kCheckpointVersion)};
}

std::string IsLoadSql(const LoadRow& row,
                      const std::function<std::string(const std::string&)>& literal) {
  std::vector<std::string> tests;
  for (std::size_t index = 0; kLoadColumns.at(index).kind == LoadColumn::Kind::kName; ++index) {
    tests.push_back(fmt::format("{} = {}", kLoadColumns.at(index).name, literal(row.at(index))));
  }
  return fmt::format("{}", fmt::join(tests, " AND "));
}

std::vector<TableLoad> FromLoadRows(const CheckpointKey& key, std::span<const LoadRow> rows) {
  std::vector<TableLoad> loads;
  loads.reserve(rows.size());
  for (const LoadRow& row : rows) {
    loads.push_back(FromLoadRow(key, row));
  }
  std::ranges::sort(loads, {}, &TableLoad::pair);
  return loads;
}

Error NotALoadTable(const TableName& table) {
  return {ErrorCode::kInUse,
          fmt::format("Trailgate records its loads in {}, and another table has that name",
                      ToString(table)),
          "rename that table, or add the Replicat with another CHECKPOINTTABLE"};
}

}  // namespace trailgate::sql
