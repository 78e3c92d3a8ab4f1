#include "mapping/describe_map.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "db/indexed_table.h"

namespace trailgate {
namespace {

std::string Show(const Expression& expression, bool inside_operator = false) {
  const bool is_operator = expression.kind == Expression::Kind::kOperator;
  std::vector<std::string> operands;
  operands.reserve(expression.operands.size());
  for (const Expression& operand : expression.operands) {
    const bool is_secret = expression.text == "HMAC_SHA256" && !operands.empty();
    operands.push_back(is_secret ? "***" : Show(operand, is_operator));
  }
  switch (expression.kind) {
    case Expression::Kind::kText:
      return Quoted(expression.text, '\'');
    case Expression::Kind::kDoubleQuoted:
      return Quoted(expression.text, '"');
    case Expression::Kind::kCall:
      return fmt::format("@{}({})", expression.text, fmt::join(operands, ", "));
    case Expression::Kind::kOperator:
      break;
    default:
      return expression.text;
  }
  const std::string separator = " " + expression.text + " ";
  const std::string text = operands.size() == 1 ? expression.text + " " + operands.front()
                                                : fmt::format("{}", fmt::join(operands, separator));
  return inside_operator ? "(" + text + ")" : text;
}

std::string DroppedColumns(const TableMap& map) {
  std::vector<std::string_view> names;
  names.reserve(map.Columns().dropped.size());
  for (const std::size_t index : map.Columns().dropped) {
    names.emplace_back(map.Source().columns[index].name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

std::vector<std::string> DescribeMap(const TableMap& map) {
  const RowLayout& layout = map.Layout();
  std::vector<std::string> lines = {
      fmt::format("{} -> {}", ToString(map.Source().table.name),
                  map.OnlyFiresEvents() ? "events only" : ToString(layout.table->name))};
  for (const Lookup& lookup : map.Rule().lookups) {
    lines.push_back(fmt::format("  SQLEXEC {}: {}", lookup.id, lookup.text));
  }
  for (const Filter& filter : map.Rule().filters) {
    lines.push_back("  filter: " + Show(filter.condition));
  }
  for (std::size_t index = 0; index < layout.columns.size(); ++index) {
    const ColumnSource& source = map.Columns().sources[index];
    const std::string from = source.written != nullptr
                                 ? Show(*source.written)
                                 : map.Source().columns[source.inputs.front()].name;
    const bool in_key = std::ranges::find(layout.key, index) != layout.key.end();
    lines.push_back(
        fmt::format("  {} <- {}{}", layout.ColumnAt(index).name, from, in_key ? " (key)" : ""));
  }
  for (const ComputedColumn& column : layout.computed) {
    lines.push_back(fmt::format("  {} <- @DBFUNCTION({})", layout.table->columns[column.index].name,
                                Quoted(column.sql, '\'')));
  }
  if (!map.Columns().dropped.empty()) {
    lines.push_back("  dropped: " + DroppedColumns(map));
  }
  return lines;
}

std::optional<std::string> DescribeMissingIndex(const RowLayout& layout) {
  const auto* const table = dynamic_cast<const IndexedTable*>(layout.table.get());
  const auto leads_index = [&](std::size_t index) {
    return table->leading_columns.contains(layout.columns[index].index);
  };
  if (layout.key_kind != RowLayout::KeyKind::kDeclared || layout.append_only || table == nullptr ||
      std::ranges::any_of(layout.key, leads_index)) {
    return std::nullopt;
  }
  std::vector<std::string_view> names;
  names.reserve(layout.key.size());
  for (const std::size_t index : layout.key) {
    names.emplace_back(layout.ColumnAt(index).name);
  }
  return fmt::format(
      "Table {} has no index on ({}), by which its rows are found, so each update or delete reads "
      "the whole table. Create one.",
      ToString(layout.table->name), fmt::join(names, ", "));
}

void ReportDropped(const TableMap& map, Log& log) {
  if (!map.Columns().dropped.empty()) {
    log.Info(fmt::format("These columns of {} are dropped on the way to {}: {}.",
                         ToString(map.Source().table.name), ToString(map.Layout().table->name),
                         DroppedColumns(map)));
  }
}

}  // namespace trailgate
