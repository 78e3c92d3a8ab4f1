#include "mapping/mapped_row.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostColumnsShown = 6;
constexpr std::size_t kMostBytesShown = 80;

}  // namespace

std::string ShowValue(const Value& value, LogicalType type, std::size_t most_bytes) {
  if (value.IsNull()) {
    return "NULL";
  }
  std::size_t length = std::min(value.Text().size(), most_bytes);
  while (length < value.Text().size() && IsContinuationByte(value.Text()[length])) {
    ++length;
  }
  std::string shown = OnOneLine(std::string(value.Text().substr(0, length)));
  shown += length < value.Text().size() ? "..." : "";
  const bool is_number = type == LogicalType::kInteger || type == LogicalType::kDecimal;
  return is_number ? shown : Quoted(shown, '\'');
}

std::string DescribeRow(const TargetTable& table, std::span<const WrittenColumn> columns,
                        std::span<const Value> values) {
  const std::vector<std::size_t> key =
      table.unique_keys.empty() ? std::vector<std::size_t>() : table.unique_keys.front();
  std::vector<std::string> key_parts;
  std::vector<std::string> all_parts;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (values[i].IsAbsent()) {
      continue;
    }
    all_parts.push_back(fmt::format("{} = {}", table.columns[columns[i].index].name,
                                    ShowValue(values[i], columns[i].supplied_as, kMostBytesShown)));
    if (std::ranges::find(key, columns[i].index) != key.end()) {
      key_parts.push_back(all_parts.back());
    }
  }
  if (!key.empty() && key_parts.size() == key.size()) {
    return fmt::format("{}", fmt::join(key_parts, ", "));
  }
  if (all_parts.size() > kMostColumnsShown) {
    all_parts.resize(kMostColumnsShown);
    all_parts.emplace_back("...");
  }
  return fmt::format("{}", fmt::join(all_parts, ", "));
}

}  // namespace trailgate
