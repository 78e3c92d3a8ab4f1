#include "process/resolve_mappings.h"

#include <algorithm>

#include "connectors/open.h"
#include "copy/capture_mapping.h"
#include "copy/target_rules.h"
#include "home/group.h"
#include "mapping/change_tracker.h"
#include "mapping/describe_map.h"
#include "mapping/mapper.h"
#include "process/source_tables.h"

namespace trailgate {
namespace {

class WarningLines : public Log {
 public:
  explicit WarningLines(ResolvedMappings& result) : result_(result) {}

  void Info(std::string_view /*message*/) override {}
  void Warning(std::string_view message) override {
    result_.lines.push_back("warning: " + std::string(message));
  }

 private:
  ResolvedMappings& result_;
};

// One table's fault does not hide the others'.
template <typename Work>
void Collect(ResolvedMappings& result, const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    const auto is_same = [&](const Error& other) { return other.Cause() == error.Cause(); };
    if (std::ranges::none_of(result.errors, is_same)) {
      result.errors.push_back(error);
    }
  }
}

// A load has only inserts, which need no logging.
void Add(const TableMap& map, bool is_load, ResolvedMappings& result) {
  const std::vector<std::string> lines = DescribeMap(map);
  result.lines.insert(result.lines.end(), lines.begin(), lines.end());
  if (const std::optional<Error> error = map.ForeseenError(); error && !is_load) {
    result.errors.push_back(*error);
  }
}

// A task's file need not name it.
std::optional<Group> GroupOf(const GroupSettings& settings) {
  return settings.name.empty() ? std::nullopt : FindGroup(settings.name);
}

bool IsLoad(const GroupSettings& settings) {
  return settings.load.task || GroupOf(settings).value_or(Group()).is_task;
}

Definitions SourceTablesOf(const GroupSettings& reader) {
  std::vector<std::filesystem::path> trails;
  if (!reader.load.input.empty()) {
    trails.emplace_back(reader.load.input);
  } else if (const std::optional<Group> group = GroupOf(reader)) {
    trails.push_back(group->trail);
  } else {
    // It has not been added yet, so any trail of the home may become its own.
    for (const Group& other : ListGroups()) {
      for (const Group::Trail& trail : other.trails) {
        if (!trail.remote) {
          trails.push_back(trail.path);
        }
      }
    }
  }
  Definitions tables;
  for (const std::filesystem::path& trail : trails) {
    const std::optional<Definitions> asked = TablesFromExtract(trail);
    const Definitions found = asked ? *asked : TablesInTrail(trail);
    tables.insert(tables.end(), found.begin(), found.end());
  }
  return tables.empty() ? reader.source_definitions : tables;
}

void ResolveExtract(const GroupSettings& settings, ResolvedMappings& result) {
  WarningLines log(result);
  const std::optional<Group> group = GroupOf(settings);
  const bool is_load = IsLoad(settings);
  const bool is_pump = group ? !group->trail.empty() : settings.database.url.empty();
  const std::unique_ptr<CaptureSetup> source =
      is_pump ? nullptr : OpenCaptureSetup(RequireDatabase(settings), log);
  CaptureMapping mapping(settings, source ? source->Facts() : DatabaseFacts(), log);
  if (source && !is_load && SelectionOf(settings).ddl) {
    if (const std::optional<Error> error = source->WhyNoDdl()) {
      result.errors.push_back(*error);
    }
  }
  const Definitions tables =
      source ? source->DescribeTables(SelectionOf(settings)) : SourceTablesOf(settings);
  for (const auto& table : tables) {
    Collect(result, [&] {
      for (const CaptureRules::Output& output : mapping.Rules().OutputsFor(*table)) {
        Add(output.map, is_load, result);
      }
      if (!is_load) {
        mapping.RequireLogging(*table);
      }
    });
  }
}

void ResolveReplicat(const GroupSettings& settings, ResolvedMappings& result) {
  WarningLines log(result);
  const std::unique_ptr<Target> target = OpenTarget(settings.database);
  const TargetRules rules(settings, *target, log);
  Mapper mapper(rules.Context(), {}, *target);
  Collect(result, [&] { mapper.CheckNamedTargets(); });
  const bool is_load = IsLoad(settings);
  const Definitions tables = SourceTablesOf(settings);
  if (tables.empty()) {
    result.lines.emplace_back(
        "The source's tables are not known, so no columns are shown. Add its Extract and trail to "
        "this home, or name a definitions file with SOURCEDEFS.");
  }
  Collect(result, [&] { mapper.ReadAhead(tables); });
  for (const auto& table : tables) {
    Collect(result, [&] {
      for (const BoundMap& bound : mapper.MapsFor(*table)) {
        Add(bound.map, is_load, result);
        if (const auto warning = DescribeMissingIndex(bound.map.Layout()); warning && !is_load) {
          log.Warning(*warning);
        }
        if (bound.exceptions != nullptr) {
          Add(bound.exceptions->map, is_load, result);
        }
      }
    });
  }
}

}  // namespace

ResolvedMappings ResolveMappings(const GroupSettings& settings) {
  ResolvedMappings result;
  const auto resolve = settings.kind == GroupKind::kExtract ? ResolveExtract : ResolveReplicat;
  Collect(result, [&] { resolve(settings, result); });
  return result;
}

}  // namespace trailgate
