#include "admin/cutover/block.h"

#include <fmt/core.h>

#include <algorithm>

#include "admin/cutover/readiness.h"
#include "connectors/open.h"
#include "home/cutover_record.h"

namespace trailgate {
namespace {

std::vector<std::pair<Group, CutoverRecord>> OtherCutovers(const Feed& feed) {
  std::vector<std::pair<Group, CutoverRecord>> cutovers;
  for (const Group& group : ListGroups()) {
    if (group.id == feed.replicat.group.id) {
      continue;
    }
    if (const std::optional<CutoverRecord> record = ReadCutoverRecord(group)) {
      cutovers.emplace_back(group, *record);
    }
  }
  return cutovers;
}

bool HasSameSource(const Feed& feed, const Group& replicat) {
  const std::vector<Stage> upstream = StagesWriting(replicat.trail);
  if (!StartsAtDatabase(upstream)) {
    return false;
  }
  const DatabaseAddress& source = upstream.front().settings.database;
  return Describe(source) == Describe(feed.source) && source.environment == feed.source.environment;
}

bool AllowWritesTo(const DatabaseAddress& address, const std::set<TableName>& tables, Log& log) {
  if (tables.empty()) {
    return false;
  }
  const std::unique_ptr<Switchover> database = OpenSwitchover(address, log);
  const bool was_blocked =
      database != nullptr && database->AllowWrites(std::vector(tables.begin(), tables.end()));
  if (was_blocked) {
    log.Info(fmt::format("Lifted the block on {}.", Describe(address)));
  }
  return was_blocked;
}

CutoverPlan PresentFlows(const Feed& feed) {
  SilentLog silent;
  return {ListFlows(feed, *OpenCaptureSetup(feed.source, silent), *OpenTarget(feed.Target()))};
}

}  // namespace

std::set<TableName> ReplicatedTables(const Feed& feed) {
  const std::vector<TableName> tables = PresentFlows(feed).Sources();
  return {tables.begin(), tables.end()};
}

bool LiftBlock(const Feed& feed, std::set<TableName> tables, Log& log) {
  for (const auto& other : OtherCutovers(feed)) {
    const auto is_theirs = [&](const TableName& table) {
      return other.second.blocked.contains(table);
    };
    if (std::ranges::any_of(tables, is_theirs) && HasSameSource(feed, other.first)) {
      std::erase_if(tables, is_theirs);
      log.Info(fmt::format("The tables that {} has blocked stay so.", other.first.name));
    }
  }
  return AllowWritesTo(feed.source, tables, log);
}

void OpenTargetToWrites(const Feed& feed, Log& log) {
  std::vector<std::pair<Group, CutoverRecord>> earlier = OtherCutovers(feed);
  std::erase_if(earlier, [&](const auto& other) {
    return other.second.reverse_replicat != feed.replicat.group.name;
  });
  const std::vector<TableName> targets = PresentFlows(feed).Targets();
  std::set<TableName> tables(targets.begin(), targets.end());
  for (auto& [group, record] : earlier) {
    tables.insert(record.blocked.begin(), record.blocked.end());
    record.blocked.clear();
  }
  AllowWritesTo(feed.Target(), tables, log);
  for (const auto& [group, record] : earlier) {
    WriteCutoverRecord(group, record);
  }
}

}  // namespace trailgate
