#include "home/cutover_record.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/file.h"
#include "home/layout.h"
#include "home/state_file.h"
#include "home/status_file.h"

namespace trailgate {
namespace {

std::filesystem::path CutoverPath(const Group& replicat) {
  return GroupPath(kGroupFolder, replicat.name, ".cutover");
}

using StoredTables = std::vector<std::pair<std::string, std::string>>;

Error CutoverUnended(const Group& replicat) {
  return {ErrorCode::kInUse, fmt::format("the cut-over of {} has not ended", replicat.name),
          fmt::format("repeat that command, or give it up with trailgate cutover {} --unblock",
                      replicat.name)};
}

}  // namespace

std::optional<CutoverRecord> ReadCutoverRecord(const Group& replicat) {
  if (!PathExists(CutoverPath(replicat))) {
    return std::nullopt;
  }
  const nlohmann::json state = ReadStateFile(
      CutoverPath(replicat), "restore it, or delete it if no group replicates the other way");
  if (state.at("group_id") != replicat.id) {
    return std::nullopt;
  }
  std::set<TableName> blocked;
  for (const auto& [schema, name] : state.at("blocked").get<StoredTables>()) {
    blocked.insert({schema, name});
  }
  return CutoverRecord{.phase = state.at("phase"),
                       .blocked = std::move(blocked),
                       .reverse_extract = state.at("reverse_extract"),
                       .reverse_replicat = state.at("reverse_replicat"),
                       .last_run = state.at("last_run"),
                       .were_running = state.at("were_running")};
}

void WriteCutoverRecord(const Group& replicat, const CutoverRecord& record) {
  nlohmann::json blocked = nlohmann::json::array();
  for (const TableName& table : record.blocked) {
    blocked.push_back(nlohmann::json::array({table.schema, table.name}));
  }
  WriteStateFile(CutoverPath(replicat), {{"group_id", replicat.id},
                                         {"phase", record.phase},
                                         {"blocked", blocked},
                                         {"reverse_extract", record.reverse_extract},
                                         {"reverse_replicat", record.reverse_replicat},
                                         {"last_run", record.last_run},
                                         {"were_running", record.were_running}});
}

void RemoveCutoverRecord(const Group& replicat) {
  RemoveFile(CutoverPath(replicat));
  SyncFolder(kGroupFolder);
}

std::optional<CutoverRecord> CutoverThatCounts(const Group& replicat) {
  std::optional<CutoverRecord> record = ReadCutoverRecord(replicat);
  if (record && record->phase != CutoverRecord::Phase::kBegun && record->reverse_replicat.empty() &&
      record->blocked.empty() && record->last_run != ReadStatus(replicat.name).run) {
    record.reset();
  }
  return record;
}

bool IsReversed(const Group& replicat) {
  const std::optional<CutoverRecord> record = ReadCutoverRecord(replicat);
  return record && record->IsReversed();
}

void RequireNotCutOver(const Group& replicat) {
  const std::optional<CutoverRecord> record = CutoverThatCounts(replicat);
  if (!record) {
    return;
  }
  if (record->phase == CutoverRecord::Phase::kBegun) {
    throw CutoverUnended(replicat);
  }
  throw Error(
      ErrorCode::kInUse,
      fmt::format("{} has been cut over, so its target is no longer a copy of its source",
                  replicat.name),
      record->IsReversed()
          ? fmt::format("name {}, which replicates the other way", record->reverse_replicat)
          : fmt::format("if that was a rehearsal, end it with trailgate cutover {} --unblock",
                        replicat.name));
}

void RequireNotReversed(const Group& group) {
  const std::optional<CutoverRecord> record = ReadCutoverRecord(group);
  if (!record || record->reverse_replicat.empty()) {
    return;
  }
  if (record->phase == CutoverRecord::Phase::kBegun) {
    throw CutoverUnended(group);
  }
  throw Error(ErrorCode::kInUse,
              fmt::format("{} has been cut over to {}, which replicates the other way, so its "
                          "source no longer keeps changes for it",
                          group.name, record->reverse_replicat),
              fmt::format("go back with trailgate cutover {}, or finish with trailgate teardown {}",
                          record->reverse_replicat, group.name));
}

}  // namespace trailgate
