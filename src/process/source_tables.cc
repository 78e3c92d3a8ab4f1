#include "process/source_tables.h"

#include <map>

#include "connectors/open.h"
#include "home/group.h"
#include "mapping/capture_rules.h"
#include "mapping/change_tracker.h"
#include "params/load.h"
#include "params/scoped_environment.h"
#include "trail/file_trail.h"

namespace trailgate {

std::optional<Definitions> TablesFromExtract(const std::filesystem::path& trail) {
  const std::optional<Group> writer = FindWriter(trail);
  if (!writer) {
    return std::nullopt;
  }
  const GroupSettings settings = LoadGroupSettings(writer->parameter_file, LoadGlobals());
  const ScopedEnvironment environment(settings.environment);
  SilentLog silent;
  const std::unique_ptr<CaptureSetup> source = OpenCaptureSetup(settings.database, silent);
  const ChangeTracker tracker(settings, source->Facts());
  CaptureRules rules(settings, tracker.Process(), silent);
  Definitions written;
  for (const auto& table : source->DescribeTables(SelectionOf(settings))) {
    for (const CaptureRules::Output& output : rules.OutputsFor(*table)) {
      if (SameTrail(settings.trails[output.map.Rule().trail].path, trail)) {
        written.push_back(output.written);
      }
    }
  }
  return written;
}

Definitions TablesInTrail(const std::filesystem::path& trail) {
  constexpr int kMostBatches = 1000;
  const std::unique_ptr<TrailReader> reader = OpenFileTrailReader(trail);
  reader->Seek({});
  std::map<TableName, const TableSchema*> latest;
  RecordBatch batch;
  for (int count = 0; count < kMostBatches && reader->Read(batch); ++count) {
    for (const Record& record : batch.records) {
      if (const auto* const row = std::get_if<RowRecord>(&record)) {
        latest[row->schema->table.name] = row->schema;
      }
    }
  }
  Definitions tables;
  tables.reserve(latest.size());
  for (const auto& [name, table] : latest) {
    tables.push_back(table->shared_from_this());
  }
  return tables;
}

}  // namespace trailgate
