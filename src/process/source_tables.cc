#include "process/source_tables.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "connectors/open.h"
#include "connectors/trails.h"
#include "copy/row_evidence.h"
#include "copy/upstream.h"
#include "home/credentials.h"
#include "home/group.h"
#include "home/keys.h"
#include "mapping/capture_rules.h"
#include "params/load.h"
#include "params/scoped_environment.h"
#include "trail/skim.h"

namespace trailgate {

std::optional<Definitions> TablesFromExtract(const std::filesystem::path& trail) {
  const std::vector<Stage> stages = StagesWriting(trail);
  if (!StartsAtDatabase(stages)) {
    return std::nullopt;
  }
  const GroupSettings& extract = stages.front().settings;
  const ScopedEnvironment environment(extract.environment);
  SilentLog silent;
  const std::unique_ptr<CaptureSetup> source = OpenCaptureSetup(RequireDatabase(extract), silent);
  Upstream upstream(stages, source->Facts(), silent);
  Definitions tables;
  for (const auto& table : source->DescribeTables(SelectionOf(extract))) {
    for (const Upstream::Captured& captured : upstream.Describe(table)) {
      tables.push_back(captured.table);
    }
  }
  return tables;
}

Definitions ForeseeTables(const std::filesystem::path& trail) {
  try {
    return TablesFromExtract(trail).value_or(Definitions());
  } catch (const Error&) {
    return {};
  }
}

bool MayHaveRowsAtSource(const std::filesystem::path& trail, const TableSchema& table) {
  try {
    const std::vector<Stage> stages = StagesWriting(trail);
    if (!StartsAtDatabase(stages) || WasRenamedInCapture(table)) {
      return true;
    }
    const ScopedEnvironment environment(stages.front().settings.environment);
    return SourceMayHaveRows(RequireDatabase(stages.front().settings), table);
  } catch (const Error&) {
    return true;
  }
}

bool CarriesDdl(const std::filesystem::path& trail) {
  try {
    const std::vector<Stage> stages = StagesWriting(trail);
    return StartsAtDatabase(stages) && SelectionOf(stages.front().settings).ddl;
  } catch (const Error&) {
    return false;
  }
}

Definitions TablesInTrail(const std::filesystem::path& trail) {
  constexpr int kMostBatches = 1000;
  const std::unique_ptr<TrailReader> reader =
      OpenTrailReader(trail, LoadKey, trail::LeaveAllEncoded);
  reader->Seek({.sequence = OldestFileOfTrail(trail)});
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
