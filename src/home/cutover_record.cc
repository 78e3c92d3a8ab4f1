#include "home/cutover_record.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/file.h"
#include "base/file_removal.h"
#include "home/layout.h"
#include "home/state_file.h"

namespace trailgate {
namespace {

std::filesystem::path CutoverPath(const Group& replicat) {
  return GroupPath(kGroupFolder, replicat.name, ".cutover");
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
  return CutoverRecord{.phase = state.at("phase"),
                       .has_blocked = state.at("has_blocked"),
                       .reverse_extract = state.at("reverse_extract"),
                       .reverse_replicat = state.at("reverse_replicat"),
                       .last_run = state.at("last_run"),
                       .were_running = state.at("were_running")};
}

void WriteCutoverRecord(const Group& replicat, const CutoverRecord& record) {
  WriteStateFile(CutoverPath(replicat), {{"group_id", replicat.id},
                                         {"phase", record.phase},
                                         {"has_blocked", record.has_blocked},
                                         {"reverse_extract", record.reverse_extract},
                                         {"reverse_replicat", record.reverse_replicat},
                                         {"last_run", record.last_run},
                                         {"were_running", record.were_running}});
}

void RemoveCutoverRecord(const Group& replicat) {
  RemoveFile(CutoverPath(replicat));
  SyncFolder(kGroupFolder);
}

void RequireNotReversed(const Group& group) {
  const std::optional<CutoverRecord> record = ReadCutoverRecord(group);
  if (!record || record->reverse_replicat.empty()) {
    return;
  }
  if (record->phase == CutoverRecord::Phase::kBegun) {
    throw Error(
        ErrorCode::kInUse, fmt::format("the cut-over of {} has not ended", group.name),
        fmt::format("repeat that command, or give it up with trailgate cutover {} --unblock",
                    group.name));
  }
  throw Error(ErrorCode::kInUse,
              fmt::format("{} has been cut over to {}, which replicates the other way, so it "
                          "would send changes round in a loop",
                          group.name, record->reverse_replicat),
              fmt::format("go back with trailgate cutover {}, or finish with trailgate teardown {}",
                          record->reverse_replicat, group.name));
}

}  // namespace trailgate
