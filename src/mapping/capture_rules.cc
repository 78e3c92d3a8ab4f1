#include "mapping/capture_rules.h"

#include <vector>

namespace trailgate {

CaptureRules::CaptureRules(const GroupSettings& settings)
    : settings_(settings), selection_(SelectionOf(settings)) {}

void CaptureRules::Apply(RecordBatch& batch) {
  for (Record& record : batch.records) {
    if (auto* const row = std::get_if<RowRecord>(&record)) {
      row->schema = Resolve(*row->schema).written.get();
    } else if (auto* const truncate = std::get_if<TruncateRecord>(&record)) {
      Apply(*truncate, batch.storage);
    }
  }
  std::erase_if(batch.records, [](const Record& record) {
    const auto* const truncate = std::get_if<TruncateRecord>(&record);
    return truncate != nullptr && truncate->tables.empty();
  });
}

void CaptureRules::Apply(TruncateRecord& truncate, Storage& storage) {
  const std::span<TruncatedTable> kept =
      storage.AllocateArray<TruncatedTable>(truncate.tables.size());
  std::size_t count = 0;
  for (const TruncatedTable& table : truncate.tables) {
    const Table& resolved = Resolve(*table.schema);
    if (!resolved.ignores_truncates) {
      kept[count++] = {resolved.written.get(), table.partition, table.partition_bounds};
    }
  }
  truncate.tables = kept.first(count);
}

const CaptureRules::Table& CaptureRules::Resolve(const TableSchema& schema) {
  if (const auto known = tables_.find(&schema); known != tables_.end()) {
    return known->second;
  }
  // The selection has one entry for each rule, in the same order.
  const TableRule& rule =
      settings_.rules.at(selection_.Find(schema.table) - selection_.entries.data());
  auto written = std::make_shared<TableSchema>(schema);
  if (!rule.key_columns.empty()) {
    for (Column& column : written->columns) {
      column.in_key = false;
    }
    for (const Name& name : rule.key_columns) {
      const std::size_t index =
          RequireColumn(name, NamesOf(schema.columns), schema.table.name, rule.source.where);
      written->columns[index].in_key = true;
    }
  }
  return tables_[&schema] = {schema.shared_from_this(), std::move(written),
                             rule.truncates == TruncatePolicy::kIgnore};
}

}  // namespace trailgate
