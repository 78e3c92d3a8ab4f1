#include "process/source_tables.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "connectors/open.h"
#include "copy/capture_mapping.h"
#include "home/credentials.h"
#include "home/group.h"
#include "home/keys.h"
#include "params/load.h"
#include "params/scoped_environment.h"
#include "trail/file_trail.h"
#include "trail/trail_files.h"

namespace trailgate {
namespace {

// A group, and the one of its trails that is asked about.
struct Hop {
  Group writer;
  std::filesystem::path trail;
};

// From `trail` back to the Extract that reads a database; empty if this home has none.
std::vector<Hop> HopsTo(std::filesystem::path trail) {
  std::vector<Hop> hops;
  while (const std::optional<Group> writer = FindWriter(trail)) {
    if (std::ranges::any_of(hops, [&](const Hop& hop) { return hop.writer.id == writer->id; })) {
      break;
    }
    hops.push_back({*writer, trail});
    if (writer->trail.empty()) {
      return hops;
    }
    trail = writer->trail;
  }
  return {};
}

Definitions WrittenBy(const Hop& hop, Definitions read) {
  const GroupSettings settings = LoadGroupSettings(hop.writer.parameter_file, LoadGlobals());
  const ScopedEnvironment environment(settings.environment);
  SilentLog silent;
  DatabaseFacts facts;
  if (hop.writer.trail.empty()) {
    const std::unique_ptr<CaptureSetup> source =
        OpenCaptureSetup(WithCredentials(RequireDatabase(settings)), silent);
    facts = source->Facts();
    read = source->DescribeTables(SelectionOf(settings));
  }
  CaptureMapping mapping(settings, facts, silent);
  Definitions written;
  for (const auto& table : read) {
    for (const CaptureRules::Output& output : mapping.Rules().OutputsFor(*table)) {
      const GroupSettings::Trail& line = settings.trails[output.map.Rule().trail];
      if (output.written != nullptr && !line.remote && SameTrail(line.path, hop.trail)) {
        written.push_back(output.written);
      }
    }
  }
  return written;
}

}  // namespace

std::optional<Definitions> TablesFromExtract(const std::filesystem::path& trail) {
  const std::vector<Hop> hops = HopsTo(trail);
  if (hops.empty()) {
    return std::nullopt;
  }
  Definitions tables;
  for (const Hop& hop : std::views::reverse(hops)) {
    tables = WrittenBy(hop, std::move(tables));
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

Definitions TablesInTrail(const std::filesystem::path& trail) {
  constexpr int kMostBatches = 1000;
  const std::vector<TrailFileInfo> files = ListTrailFiles(trail);
  const std::unique_ptr<TrailReader> reader =
      OpenFileTrailReader(trail, LoadKey, [](const TableSchema&) { return true; });
  reader->Seek({.sequence = files.empty() ? 0 : files.front().sequence});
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
