#include "copy/upstream.h"

#include <algorithm>
#include <utility>

#include "mapping/rule_queries.h"

namespace trailgate {

Upstream::Step::Step(const Stage& of, const DatabaseFacts& source, Log& log)
    : stage(of), mapping(of.settings, source, log) {}

Upstream::Upstream(const std::vector<Stage>& stages, const DatabaseFacts& source, Log& log) {
  for (const Stage& stage : stages) {
    steps_.emplace_back(stage, source, log);
  }
}

std::vector<Upstream::Captured> Upstream::Describe(
    const std::shared_ptr<const TableSchema>& source) {
  std::vector<Captured> tables = {{source}};
  for (Step& step : steps_) {
    std::vector<Captured> written;
    for (const Captured& read : tables) {
      step.mapping.LeftOut().Check(*read.table);
      bool is_plain = read.is_plain;
      for (const CaptureRules::Output& output : step.mapping.Rules().OutputsFor(*read.table)) {
        const TableRule& rule = output.map.Rule();
        const bool keeps_rows = is_plain && KeepsInserts(rule, step.stage.settings);
        if (rule.trail == step.stage.trail && output.written != nullptr) {
          written.push_back({output.written, keeps_rows});
        } else if (rule.trail == step.stage.trail && SkipsRecords(rule)) {
          is_plain = false;
        }
      }
    }
    tables = std::move(written);
  }
  return tables;
}

void Upstream::Map(RecordBatch& batch) {
  for (Step& step : steps_) {
    mapped_.clear();
    for (std::size_t index = 0; index < batch.records.size(); ++index) {
      step.mapping.Tracker().Note(batch, index);
      if (const auto* const row = std::get_if<RowRecord>(&batch.records[index])) {
        MapRow(step, *row, batch.storage);
      } else {
        mapped_.push_back(batch.records[index]);
      }
    }
    std::swap(batch.records, mapped_);
    std::ignore = step.mapping.Calls().TakeReports();
  }
}

void Upstream::MapRow(Step& step, const RowRecord& row, Storage& storage) {
  for (CaptureRules::Output& output : step.mapping.Rules().OutputsFor(*row.schema)) {
    if (output.map.Rule().trail != step.stage.trail) {
      continue;
    }
    RowRecord keyed = row;
    keyed.schema = output.source.get();
    for (const MappedRow& mapped : output.map.Map(keyed, step.mapping.Tracker().Place(), storage)) {
      RowRecord record = output.ToRecord(mapped, row, storage);
      // A map uses the same arrays for each row.
      record.after = storage.CopyArray(record.after);
      record.tokens = storage.CopyArray(record.tokens);
      mapped_.emplace_back(record);
    }
    if (output.map.OnlyFiresEvents() && output.map.Fired() != nullptr &&
        SkipsRecords(output.map.Rule())) {
      return;
    }
  }
}

}  // namespace trailgate
