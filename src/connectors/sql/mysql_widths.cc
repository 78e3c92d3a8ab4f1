#include "connectors/sql/mysql_widths.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "connectors/sql/type_table.h"

namespace trailgate::sql {
namespace {

constexpr std::int64_t kMostKeyBytes = 3072;
constexpr std::int64_t kMostRowBytes = 65535;
constexpr std::int64_t kCharacterBytes = 4;
// No number, time or pointer to a long value takes more.
constexpr std::int64_t kFixedBytes = 32;

bool IsString(const ColumnType& type) {
  return type.logical == LogicalType::kText || type.logical == LogicalType::kBinary;
}

std::int64_t WidthInKey(const std::string& sql) {
  const ColumnType type = ReadMysqlType(sql);
  if (!IsString(type)) {
    return kFixedBytes;
  }
  return type.length * (type.logical == LogicalType::kText ? kCharacterBytes : 1);
}

std::int64_t WidthInRow(const std::string& sql) {
  return ReadMysqlType(sql).length == ColumnType::kUnlimited ? kFixedBytes : WidthInKey(sql) + 3;
}

// The narrowest go first, and leave what they do not need to the rest.
void FitKey(std::vector<std::size_t> key, const std::set<std::size_t>& kept,
            std::vector<std::string>& types) {
  std::ranges::sort(key, {}, [&](std::size_t column) { return WidthInKey(types[column]); });
  std::int64_t room = kMostKeyBytes;
  std::int64_t left = std::ssize(key);
  for (const std::size_t column : key) {
    const std::int64_t share = room / left--;
    if (WidthInKey(types[column]) > share && !kept.contains(column)) {
      types[column] = ReadMysqlType(types[column]).logical == LogicalType::kBinary
                          ? fmt::format("varbinary({})", share)
                          : fmt::format("varchar({})", share / kCharacterBytes);
    }
    room -= std::min(WidthInKey(types[column]), share);
  }
}

void FitRow(const std::set<std::size_t>& kept, std::vector<std::string>& types) {
  std::vector<std::pair<std::int64_t, std::size_t>> widest;
  widest.reserve(types.size());
  std::int64_t total = 0;
  for (std::size_t column = 0; column < types.size(); ++column) {
    widest.emplace_back(WidthInRow(types[column]), column);
    total += widest.back().first;
  }
  std::ranges::sort(widest, std::greater());
  for (const auto& [width, column] : widest) {
    if (total > kMostRowBytes && types[column].starts_with("varchar") && !kept.contains(column)) {
      types[column] = "longtext";
      total += kFixedBytes - width;
    }
  }
}

}  // namespace

void FitMysqlWidths(const TableDefinition& table, std::vector<std::string>& types) {
  std::set<std::size_t> kept;
  for (std::size_t column = 0; column < types.size(); ++column) {
    if (table.dialect == Dialect::kMysql && !table.columns[column].type.native.empty()) {
      kept.insert(column);
    }
  }
  std::vector<std::vector<std::size_t>> keys = {table.primary_key};
  for (const TableDefinition::Index& index : table.indexes) {
    if (index.unique) {
      keys.push_back(index.columns);
    }
  }
  for (const TableDefinition::ForeignKey& key : table.foreign_keys) {
    keys.push_back(key.columns);
  }
  for (const std::vector<std::size_t>& key : keys) {
    FitKey(key, kept, types);
  }
  for (const std::vector<std::size_t>& key : keys) {
    kept.insert(key.begin(), key.end());
  }
  FitRow(kept, types);
}

}  // namespace trailgate::sql
