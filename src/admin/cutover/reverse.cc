#include "admin/cutover/reverse.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "admin/cutover/group_removal.h"
#include "admin/cutover/traffic.h"
#include "admin/sync/statements.h"
#include "base/file.h"
#include "base/text.h"
#include "connectors/open.h"
#include "copy/loader.h"
#include "home/settings_of_group.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

bool IsUnusedName(const std::string& name) {
  return !FindGroup(name) && !PathExists(DefaultParameterFile(name));
}

// Only the client libraries' variables are copied, since any other may hold a secret.
std::string SetEnvLines(const DatabaseAddress& address) {
  std::string lines;
  for (const auto& [name, value] : address.environment) {
    if ((name.starts_with("PG") || name.starts_with("MYSQL_")) && !name.ends_with("PASSWORD") &&
        !name.ends_with("PWD")) {
      lines += fmt::format("SETENV ({} = {})\n", name, Quoted(value, '\''));
    }
  }
  return lines;
}

std::vector<Error> FindOneWayFlows(std::span<const TableFlow> flows) {
  std::vector<Error> problems;
  std::set<TableName> sources;
  for (const TableFlow& flow : flows) {
    const TableName& source = flow.source->table.name;
    if (!flow.is_plain || flow.is_history || flow.shares_target || !sources.insert(source).second) {
      problems.emplace_back(
          ErrorCode::kNotSupported,
          fmt::format("{} is not the one plain copy of {}, so its changes cannot be sent back",
                      ToString(flow.target), ToString(source)),
          "give it a Replicat of its own, or leave out --reverse");
    }
  }
  return problems;
}

}  // namespace

NewGroups PlanReverse(const Feed& forward, std::span<const TableFlow> flows) {
  int number = 2;
  while (!IsUnusedName(fmt::format("EXT{}", number)) ||
         !IsUnusedName(fmt::format("REP{}", number))) {
    ++number;
  }
  const std::string& name = forward.replicat.group.name;
  const std::string comment =
      fmt::format("-- The tables that {} had when it was cut over, in reverse.\n", name);
  SilentLog silent;
  const bool captures_ddl = !OpenCaptureSetup(forward.Target(), silent)->WhyNoDdl();
  NewGroups groups{
      .extract = {fmt::format("EXT{}", number), forward.Target(),
                  SetEnvLines(forward.Target()) + SchemaChangeStatements(captures_ddl) + comment},
      .replicat = {fmt::format("REP{}", number), forward.source,
                   SetEnvLines(forward.source) + comment},
      .description = "the way back from " + name};
  for (const TableFlow& flow : flows) {
    const std::string copy = Spelling(PatternFor(flow.target));
    groups.extract.statements += fmt::format("TABLE {};\n", copy);
    groups.replicat.statements +=
        fmt::format("MAP {}, TARGET {};\n", copy, Spelling(PatternFor(flow.source->table.name)));
  }
  return groups;
}

std::vector<Error> FindReverseProblems(const NewGroups& groups, std::span<const TableFlow> flows) {
  std::vector<Error> problems = FindOneWayFlows(flows);
  if (!problems.empty()) {
    return problems;
  }
  SilentLog silent;
  const Feed feed = ForeseeFeed(groups);
  const std::unique_ptr<CaptureSetup> source = OpenCaptureSetup(feed.source, silent);
  problems = source->Problems(TablesToLog(feed.upstream.front().settings));
  if (const std::unique_ptr<Switchover> target = OpenSwitchover(feed.Target(), silent)) {
    std::vector<TableName> tables;
    tables.reserve(flows.size());
    for (const TableFlow& flow : flows) {
      tables.push_back(flow.source->table.name);
    }
    std::ranges::copy(target->WriteProblems(tables), std::back_inserter(problems));
  }
  // The lines that they point at have not been written.
  for (Error& problem : problems) {
    problem = Error(problem.Code(), "for the way back, " + problem.Cause(), problem.Remedy());
  }
  return problems;
}

void StartReverse(const NewGroups& groups, std::chrono::seconds patience, Log& log) {
  const Feed feed = AddGroups(groups, log);
  const std::vector<TableFlow> flows =
      ListFlows(feed, *OpenCaptureSetup(feed.source, log), *OpenTarget(feed.Target()));
  WarningLog warnings(log);
  AdoptTables(feed, flows, warnings);
  StartMissing(GroupNamesOf(feed));
  FollowMarker(feed, patience, log);
}

void RemoveReverse(const Feed& forward, const CutoverRecord& record) {
  std::vector<Stage> stages;
  for (const std::string& name : {record.reverse_extract, record.reverse_replicat}) {
    if (const std::optional<Group> group = FindGroup(name)) {
      stages.push_back({*group, LoadSettingsOf(*group)});
    }
  }
  SilentLog silent;
  // The registration comes before its group.
  if (stages.empty() && PathExists(DefaultParameterFile(record.reverse_extract))) {
    const std::unique_ptr<CaptureSetup> target = OpenCaptureSetup(forward.Target(), silent);
    target->Unregister(RegistrationName(record.reverse_extract));
    std::ignore = target->RemoveAll();
  }
  RemoveStages(stages, silent);
  RemoveFile(DefaultParameterFile(record.reverse_extract));
  RemoveFile(DefaultParameterFile(record.reverse_replicat));
}

}  // namespace trailgate
