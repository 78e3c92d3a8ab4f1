#include "copy/load_checks.h"

#include <fmt/format.h>

#include "connectors/open.h"
#include "copy/row_evidence.h"
#include "copy/target_rules.h"
#include "mapping/cascade_mirror.h"
#include "mapping/mapper.h"
#include "mapping/unique_columns.h"

namespace trailgate {
namespace {

void RequireMapsFit(const Feed& feed, std::span<const TableFlow* const> flows, Target& target) {
  SilentLog silent;
  const TargetRules rules(feed.replicat.settings, target, silent);
  Mapper mapper(rules.Context(), feed.rivals, target);
  CutOffs cut_offs{.others = CutOffs::kEverything};
  for (const TableFlow* const flow : flows) {
    cut_offs.pairs[flow->Pair()] = 0;
  }
  mapper.SetCutOffs(std::move(cut_offs));
  for (const TableFlow* const flow : flows) {
    std::ignore = mapper.MapsFor(*flow->captured);
    // What has been published cannot be taken back, so a table that cannot be followed fails here.
    for (const UnloggedCascade& cascade : flow->captured->cascades) {
      if (mapper.Publishes()) {
        std::ignore = FindMirror(mapper, *flow->captured, cascade);
      }
    }
  }
}

void RequireNoLiveKeys(const TableFlow& flow, Target& target) {
  if (target.DescribeTable(flow.target)->has_live_foreign_keys) {
    throw Error(ErrorCode::kPermissionDenied,
                fmt::format("{} cannot be loaded again beside the other tables, as this login "
                            "cannot turn off its foreign keys",
                            ToString(flow.target)),
                "mend it with trailgate verify --repair, or use a login that may turn them off");
  }
}

void RequireReadable(const Feed& feed, std::span<const TableFlow* const> flows) {
  SilentLog silent;
  const std::unique_ptr<Snapshot> snapshot =
      OpenSnapshot(feed.source, {.positioned = false}, silent);
  for (const TableFlow* const flow : flows) {
    RecordBatch rows;
    snapshot->Reader(0).Start({.table = flow->source});
    snapshot->Reader(0).Read(rows);
  }
}

// False too if the source cannot tell, as when it lacks a column that the predicate names.
bool HasRowsLike(const Feed& feed, const TableRead& read) try {
  SilentLog silent;
  const std::unique_ptr<Snapshot> snapshot =
      OpenSnapshot(feed.source, {.positioned = false}, silent);
  RecordBatch rows;
  snapshot->Reader(0).Start(read);
  snapshot->Reader(0).Read(rows);
  return !rows.records.empty();
} catch (const Error& error) {
  if (error.IsInterruption()) {
    throw;
  }
  return false;
}

Error WouldRefuseRows(const Feed& feed, const TableFlow& flow, std::string_view rule) {
  return {ErrorCode::kInvalidInput,
          fmt::format("{} is left as it is, since its {} would refuse rows of {}",
                      ToString(flow.target), rule, ToString(flow.source->table.name)),
          fmt::format("drop that, or let {} catch up if the source has dropped it; then try again",
                      feed.replicat.group.name)};
}

// For any two engines, as no SQL passes between them.
void RequireKeysFit(const Feed& feed, const TableFlow& flow, const TableDefinition& source,
                    const TargetTable& target) {
  for (const std::vector<std::size_t>& key : target.unique_keys) {
    std::vector<std::string> columns;
    for (const std::size_t index : key) {
      if (const auto place =
              FindName({target.columns[index].name}, NamesOf(flow.source->columns))) {
        columns.push_back(flow.source->columns[*place].name);
      }
    }
    if (columns.size() == key.size() && !KeepsUnique(source, columns) &&
        HasDuplicates(feed.source, *flow.source, columns)) {
      throw WouldRefuseRows(feed, flow,
                            fmt::format("unique key on ({})", fmt::join(columns, ", ")));
    }
  }
}

void RequireRowsFit(const Feed& feed, std::span<const TableFlow* const> flows, Target& target,
                    TableMaker& maker) {
  const auto definitions = OpenDefinitionReader(feed.source);
  for (const TableFlow* const flow : flows) {
    if (!flow->is_plain) {
      continue;
    }
    const auto definition = definitions->Define({&flow->source->table.name, 1}).at(0);
    for (const TableMaker::OwnRule& rule : maker.OwnRulesOf({definition, flow->target})) {
      if (HasRowsLike(feed, {.table = flow->source, .predicate = rule.predicate})) {
        throw WouldRefuseRows(feed, *flow, rule.name);
      }
    }
    RequireKeysFit(feed, *flow, *definition, *target.DescribeTable(flow->target));
  }
}

}  // namespace

void RequireLoadable(const Feed& feed, const LoadPlan& plan, const LoadOptions& options,
                     Target& target, TableMaker& maker) {
  std::vector<const TableFlow*> existing;
  std::vector<const TableFlow*> to_empty;
  for (const LoadTask& task : plan.tasks) {
    const TableFlow& flow = *task.flow;
    if (!task.copies || task.Makes()) {
      continue;
    }
    existing.push_back(&flow);
    if (task.load.may_empty && maker.HasRows(flow.target)) {
      to_empty.push_back(&flow);
    }
  }
  if (!existing.empty()) {
    RequireMapsFit(feed, existing, target);
  }
  if (to_empty.empty()) {
    return;
  }
  if (options.again) {
    for (const TableFlow* const flow : to_empty) {
      RequireNoLiveKeys(*flow, target);
    }
  }
  RequireReadable(feed, to_empty);
  RequireRowsFit(feed, to_empty, target, maker);
}

}  // namespace trailgate
