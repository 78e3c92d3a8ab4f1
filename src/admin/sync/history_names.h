#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/schema.h"

namespace trailgate {

inline constexpr std::string_view kHistorySuffix = "_history";
inline constexpr std::string_view kHistoryPrefix = "tg_";

// A table whose history cannot have the usual names.
struct HistoryNames {
  TableName source;
  std::string table;
  // Of the added columns.
  std::string prefix;
};

// For each table whose history's name would be too long or another table's, or that has a column
// with the usual prefix. Unless `keeps_schemas`, all tables go to one schema.
[[nodiscard]] std::vector<HistoryNames> UnusualHistoryNames(
    std::span<const std::shared_ptr<const TableSchema>> tables, bool keeps_schemas,
    std::size_t longest_name);

}  // namespace trailgate
