#include "mapping/table_map.h"

#include <fmt/core.h>

#include <algorithm>

namespace trailgate {

TableMap::TableMap(const TableRule& rule, const TableSchema& source, const RowLayout& layout,
                   std::vector<ColumnSource> sources)
    : rule_(&rule),
      source_(&source),
      layout_(&layout),
      sources_(std::move(sources)),
      before_(sources_.size()),
      after_(sources_.size()) {}

MappedRow TableMap::Map(const RowRecord& row, Storage& storage) {
  MappedRow mapped{.layout = layout_, .operation = row.operation};
  if (row.operation != Operation::kDelete) {
    MapImage(row.after, after_, storage);
    mapped.after = after_;
  }
  if (row.operation == Operation::kInsert) {
    return mapped;
  }
  if (row.before.empty()) {
    // The logged key is unchanged, so the new row has it.
    mapped.before = after_;
  } else {
    MapImage(row.before, before_, storage);
    mapped.before = before_;
  }
  CheckOldKey(mapped.before);
  return mapped;
}

void TableMap::MapImage(std::span<const Value> image, std::vector<Value>& mapped,
                        Storage& storage) const {
  std::optional<std::size_t> misfit;
  for (std::size_t index = 0; index < sources_.size(); ++index) {
    const ColumnSource& source = sources_[index];
    mapped[index] = image[source.index];
    if (source.conversion.IsPlain() || !mapped[index].HasText()) {
      continue;
    }
    if (const auto converted = source.conversion.Apply(mapped[index].Text(), storage)) {
      mapped[index] = Value(*converted);
    } else {
      misfit = index;
    }
  }
  if (misfit) {
    const TargetColumn& column = layout_->ColumnAt(*misfit);
    throw Error(ErrorCode::kRowRefused,
                fmt::format("table {} cannot hold the row with {}: column {} is {}, and its value "
                            "would be cut or rounded",
                            ToString(layout_->table->name),
                            DescribeRow(*layout_->table, layout_->columns, mapped), column.name,
                            column.type.native),
                fmt::format("change that column's type to the source's, {}",
                            source_->columns[sources_[*misfit].index].type.native));
  }
}

void TableMap::CheckOldKey(std::span<const Value> before) const {
  const auto is_known = [&](std::size_t index) {
    return source_->columns[sources_[index].index].logs_old_value && !before[index].IsAbsent();
  };
  if (layout_->key_kind != RowLayout::KeyKind::kNone &&
      std::ranges::all_of(layout_->key, is_known)) {
    return;
  }
  const std::string name = ToString(source_->table.name);
  throw Error(
      ErrorCode::kNotSupported,
      fmt::format("the source did not log the old values by which to find a row of {} in {}", name,
                  ToString(layout_->table->name)),
      fmt::format("use the source's own key for the changes already in the trail, and run "
                  "ADD TRANDATA {} ALLCOLS for later ones",
                  name),
      rule_->source.where);
}

}  // namespace trailgate
