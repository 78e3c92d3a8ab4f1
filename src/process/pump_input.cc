#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "connectors/trails.h"
#include "copy/capture_mapping.h"
#include "home/keys.h"
#include "mapping/capture_rules.h"
#include "mapping/origin_filter.h"
#include "process/capture_input.h"
#include "process/goal.h"
#include "process/new_tables.h"
#include "process/source_tables.h"
#include "trail/pump_token.h"

namespace trailgate {
namespace {

// PASSTHRU overrides the toggles above a statement, but never the statement's own clauses.
bool CopiesRows(const GroupSettings& settings, const TableRule& rule) {
  TableRule clauses = rule;
  clauses.toggles = {};
  if (!IsPlain(clauses) || rule.target) {
    return false;
  }
  const Toggles& toggles = rule.toggles;
  const bool changes_text = toggles.trim_spaces.value_or(false) || toggles.trim_var_spaces ||
                            toggles.spaces_to_null || settings.bad_characters || settings.bad_dates;
  const bool changes_operations = toggles.insert_all_records || toggles.insert_updates ||
                                  toggles.insert_deletes || toggles.update_deletes ||
                                  toggles.update_inserts || toggles.insert_missing_updates;
  // An update may be marked to become an insert, which only its decoded form shows.
  return toggles.operations.inserts &&
         (toggles.pass_through || !(changes_text || changes_operations));
}

bool NeedsNoDecoding(const GroupSettings& settings, const TableSchema& table) {
  return settings.excluded_users.empty() &&
         std::ranges::all_of(settings.rules, [&](const TableRule& rule) {
           return !settings.exclusions.Admit(rule.source, table.table) ||
                  (CopiesRows(settings, rule) && !ChoosesByOrigin(settings, rule));
         });
}

// Gives a trail's records, with tokens that say where each transaction ends in that trail.
class PumpInput final : public CaptureInput {
 public:
  PumpInput(RunningGroup& running, Log& log)
      : running_(running),
        settings_(running.settings),
        prefix_(running.group.trail),
        log_(log),
        trail_(OpenTrailReader(prefix_, LoadKey, [this](const TableSchema& table) {
          return NeedsNoDecoding(settings_, table);
        })) {}

  void Start(const SourcePosition& position) override {
    RequireSameTrail(position);
    start_ = position;
    boundary_ = DecodePumpToken(position.token).position;
    trail_->Expect({.position = boundary_, .csn = position.csn, .counts_heartbeats = true});
    // Only a read shows a missing file or key.
    RecordBatch trial;
    trail_->Seek(boundary_);
    trail_->Read(trial);
    trail_->Seek(boundary_);
  }

  DatabaseFacts Check(std::span<const SourcePosition> ends) override {
    for (const SourcePosition& end : ends) {
      RequireSameTrail(end);
    }
    CheckLogging();
    log_.Info(fmt::format("Reading trail {} from file {}, byte {}.", prefix_.native(),
                          boundary_.sequence, boundary_.offset));
    new_tables_.Start(
        start_, [this] { return PresentTables(); }, log_);
    return {};
  }

  // The caller hears that the trail is drained before anything is waited for.
  ReadState Read(RecordBatch& batch, Milliseconds patience) override {
    if (drained_) {
      trail_->WaitForMore(patience);
    }
    drained_ = !trail_->Read(batch);
    if (trail_id_.empty()) {
      trail_id_ = trail_->TrailId();
    }
    MarkStartOfFile(batch);
    for (Record& record : batch.records) {
      if (auto* const commit = std::get_if<CommitRecord>(&record)) {
        ReplaceToken(*commit, batch.storage);
      } else if (auto* const heartbeat = std::get_if<HeartbeatRecord>(&record)) {
        ReplaceToken(*heartbeat, batch.storage);
      }
    }
    new_tables_.Insert(batch);
    return drained_ ? ReadState::kDrained : ReadState::kMoreWaiting;
  }

  void Acknowledge(const SourcePosition& position) override {
    new_tables_.Acknowledge(position.csn);
  }

  [[nodiscard]] std::optional<std::string> KeyName() const override { return trail_->KeyName(); }

  EndQuery AskForEnd() override {
    return [this, goal = std::make_shared<Goal>(FindWriter(prefix_), log_)] {
      const std::optional<TrailPosition> end = goal->Position(*trail_);
      return end ? std::optional(SourcePosition{.token = EncodePumpToken({*end})}) : std::nullopt;
    };
  }

 private:
  // A file's start is a boundary too. It frees the file before for purging; and an output that
  // ends there must see it pass, or would take the file's first transaction for one that it holds.
  void MarkStartOfFile(RecordBatch& batch) const {
    const TrailPosition now = trail_->Position();
    if (now == boundary_ || (now.sequence == boundary_.sequence && boundary_.offset != 0)) {
      return;
    }
    const FileStart file = trail_->StartOfFile().value_or(FileStart());
    const SourcePosition& start = file.source_position;
    batch.records.emplace(batch.records.begin(),
                          HeartbeatRecord{.csn = start.csn,
                                          .resume_token = batch.storage.Copy(start.token),
                                          .trail_end = file.position});
  }

  void ReplaceToken(auto& boundary, Storage& storage) {
    boundary_ = boundary.trail_end;
    boundary.resume_token =
        storage.Copy(EncodePumpToken({boundary_, trail_id_, OriginOfToken(boundary.resume_token)}));
  }

  [[nodiscard]] NewTables::Found PresentTables() const {
    const Definitions foreseen = ForeseeTables(prefix_);
    return {foreseen.empty() ? TablesInTrail(prefix_) : foreseen,
            [this](const TableSchema& table) { return MayHaveRowsAtSource(prefix_, table); }};
  }

  void RequireSameTrail(const SourcePosition& position) {
    const std::string_view earlier_id = DecodePumpToken(position.token).trail_id;
    if (!earlier_id.empty() && earlier_id != trail_->TrailId()) {
      throw Error(ErrorCode::kGap,
                  fmt::format("trail {} was removed or made anew since this pump last read it",
                              prefix_.native()),
                  "restore its files; or delete the pump, add it again and reload the target");
    }
  }

  void CheckLogging() const {
    const auto copies = [&](const TableRule& rule) { return CopiesRows(settings_, rule); };
    if (std::ranges::all_of(settings_.rules, copies) && settings_.excluded_users.empty()) {
      return;
    }
    SilentLog silent;
    CaptureMapping mapping(settings_, {}, silent);
    for (const auto& table : ForeseeTables(prefix_)) {
      if (!NeedsNoDecoding(settings_, *table)) {
        mapping.RequireLogging(*table);
      }
    }
  }

  RunningGroup& running_;
  const GroupSettings& settings_;
  std::filesystem::path prefix_;
  Log& log_;
  std::unique_ptr<TrailReader> trail_;
  std::string trail_id_;
  NewTables new_tables_{running_};
  SourcePosition start_;
  // Of the last commit or heartbeat.
  TrailPosition boundary_;
  bool drained_ = false;
};

}  // namespace

std::unique_ptr<CaptureInput> OpenPumpInput(RunningGroup& running, Log& log) {
  return std::make_unique<PumpInput>(running, log);
}

}  // namespace trailgate
