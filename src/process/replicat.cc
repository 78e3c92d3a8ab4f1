#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "apply/applier.h"
#include "base/stop.h"
#include "connectors/open.h"
#include "connectors/trails.h"
#include "copy/checkpoint_key.h"
#include "copy/feed_advisor.h"
#include "copy/new_table_loader.h"
#include "home/credentials.h"
#include "home/held_tables.h"
#include "home/keys.h"
#include "home/pause.h"
#include "home/report.h"
#include "mapping/discards.h"
#include "params/load.h"
#include "process/collision_requests.h"
#include "process/dry_run_target.h"
#include "process/goal.h"
#include "process/load/forms.h"
#include "process/load/load_guard.h"
#include "process/pauses.h"
#include "process/reconnect.h"
#include "process/reload.h"
#include "process/running_group.h"
#include "process/source_tables.h"
#include "process/standalone_sql.h"
#include "process/standby.h"

namespace trailgate {
namespace {

constexpr Milliseconds kIdleWait{1000};
constexpr Milliseconds kReplyWait{5};

// Where loads have left the Replicat's tables.
void NoteLoads(const std::vector<TableLoad>& loads, const std::optional<NewTableLoader>& loader,
               Applier::Setup& setup) {
  setup.loads = loads;
  setup.cut_offs.others = setup.settings->loads_new_tables ? CutOffs::kEverything : 0;
  for (const TableLoad& load : loads) {
    const bool has_joined = load.state == TableLoad::State::kJoined;
    setup.cut_offs.pairs[load.pair] = loader && loader->WillLoadAgain(load)
                                          ? CutOffs::kEverything
                                          : CutOffOf(load, setup.settings->loads_new_tables);
    if (!has_joined) {
      setup.keep_trail_from = std::min(setup.keep_trail_from.value_or(load.held_at), load.held_at);
    }
  }
}

class Replicat {
 public:
  Replicat(RunningGroup& running, Standby& standby, StandaloneStatements& statements,
           Monitor& monitor, Log& log)
      : running_(running),
        standby_(standby),
        statements_(statements),
        monitor_(monitor),
        log_(log),
        rivals_(FindRivals(running.settings)),
        trail_(OpenTrailReader(running.group.trail, LoadKey)),
        memory_(monitor, log),
        pauses_(running.group, monitor, log) {
    const RunOptions& options = running.options;
    if (options.until_caught_up || options.dry_run) {
      goal_.emplace(options.dry_run ? std::nullopt : FindWriter(running.group.trail), log);
    }
    memory_.skip_next = options.skip_transaction && !options.skipped_csn;
    if (options.skip_transaction && options.skipped_csn) {
      memory_.skipped = options.skipped_csn;
      log.Warning(
          fmt::format("Skipping the transaction with CSN {}, on request.", *options.skipped_csn));
    }
    // Lets a MAP that needs more than the source logs be refused now, and not at the first update.
    // Schema changes in the trail may lie between today's tables and their targets.
    if (!std::ranges::all_of(running.settings.rules, IsPlain) && !CarriesDdl(running.group.trail)) {
      source_tables_ = ForeseeTables(running.group.trail);
    }
    if (running.settings.loads_new_tables && !options.dry_run) {
      new_tables_.emplace(Stage{running.group, running.settings}, log);
    }
    if (trail_->TrailId().empty()) {
      log.Info(fmt::format("Trail {} has no files yet.", running.group.trail.native()));
    }
  }

  // Returns false if it must be run again, as its tables have changed.
  bool RunSession(const std::function<void()>& connected) {
    try {
      return ConnectAndFollow(connected);
    } catch (const Error& error) {
      if (error.Code() != ErrorCode::kRowRefused || !new_tables_ ||
          !new_tables_->ExplainRefusal()) {
        throw;
      }
      return false;
    }
  }

 private:
  bool ConnectAndFollow(const std::function<void()>& connected) {
    std::unique_ptr<Target> target = OpenTarget(running_.settings.database);
    connected();
    standby_.ConfirmTurn(*target);
    const Group& group = running_.group;
    if (running_.options.dry_run) {
      target = MakeDryRunTarget(std::move(target), group.checkpoint_table.has_value());
    } else {
      CreateCheckpointOnce(running_.group, *target, log_);
      pauses_.WaitUntilFree();
      target->SyncEarlierCommits();
    }
    if (!statements_.Empty()) {
      statements_.Connected(target->Session());
    }
    if (group.is_task && !running_.options.dry_run && !task_is_placed_) {
      RewindTaskIfDue(running_, *target, log_);
      task_is_placed_ = true;
    }
    CsnSkip skip(running_.group, !running_.options.dry_run);
    KnownTables known(
        group, running_.options.dry_run ? KnownTables::Use::kDryRun : KnownTables::Use::kReplicat);
    const std::unique_ptr<DriftAdvisor> advisor = MakeAdvisor(Stage{group, running_.settings});
    Applier::Setup setup{.settings = &running_.settings,
                         .group = running_.options.dry_run ? nullptr : &group,
                         .rivals = rivals_,
                         .key = CheckpointKeyOf(group),
                         .monitor = &monitor_,
                         .memory = &memory_,
                         .first_read = group.first_read,
                         .skip = &skip,
                         .drift = {&known, advisor.get()}};
    const std::vector<TableLoad> loads = target->ReadLoads(setup.key);
    if (new_tables_) {
      new_tables_->CheckOnce(*target);
    }
    if (std::ranges::any_of(loads, &TableLoad::IsLeftByDdl) && !StartLoader()) {
      WarnOf(NeedsReload(loads), "A table is not being kept up", log_);
    }
    // An earlier run may have ended between a load and its foreign keys.
    if (!std::exchange(has_connected_, true) &&
        std::ranges::any_of(loads, &TableLoad::lacks_foreign_keys)) {
      StartLoader();
    }
    NoteLoads(loads, new_tables_, setup);
    LoadGuard guard(*trail_, running_, target->LoadCheckpoint(setup.key).value_or(Checkpoint()),
                    log_);
    Applier applier(guard, *target, setup, log_);
    // A crash may have come between a schema change and this.
    if (!running_.options.dry_run) {
      WriteHeldTables(group.name, applier.Loads().All());
    }
    for (const auto& table : source_tables_) {
      applier.CheckAhead(*table);
    }
    monitor_.Started();
    const bool has_caught_up =
        Follow(applier, guard, running_.options.dry_run ? nullptr : target->AsPublisher());
    guard.Committed();
    if (has_caught_up && !running_.options.dry_run) {
      RequireNoneHeld(applier.Loads().All());
      guard.RequireTaskTookRows();
    }
    return has_caught_up;
  }

  bool Follow(Applier& applier, LoadGuard& guard, Publisher* publisher) {
    while (true) {
      ThrowIfStopRequested();
      standby_.WatchTurn();
      if (publisher != nullptr) {
        publisher->Tend(CheckpointKeyOf(running_.group));
      }
      const std::optional<TrailPosition> end = goal_ ? goal_->Position(*trail_) : std::nullopt;
      const bool busy = applier.Advance();
      const bool has_loaded = TendLoads(applier, end);
      if (pauses_.Serve(applier, *trail_, busy)) {
        return false;
      }
      const bool may_finish = end && has_loaded && !pauses_.IsOnItsWay();
      if (may_finish && applier.FinishAt(busy ? *end : TrailPosition())) {
        return true;
      }
      const bool has_chores = !pauses_.OtherRequests().empty() || statements_.AnyIsDue();
      if (has_chores && !pauses_.IsOnItsWay() && applier.FinishAt({}) &&
          !WorkBetweenTransactions(applier)) {
        return false;
      }
      if (!busy) {
        guard.Committed();
        const bool is_awaited = goal_ || pauses_.IsOnItsWay() || pauses_.ExpectsRequest();
        trail_->WaitForMore(is_awaited ? kReplyWait : kIdleWait);
      }
    }
  }

  // Returns whether the goal is known, and all tables have been loaded.
  bool TendLoads(Applier& applier, const std::optional<TrailPosition>& end) {
    if (applier.Loads().TakeNews() && !running_.options.dry_run && !StartLoader()) {
      throw NeedsReload(std::views::values(applier.Loads().All()));
    }
    if (!new_tables_) {
      return end.has_value();
    }
    if (!goal_) {
      new_tables_->Watch(applier.LatestCsn());
      return false;
    }
    // Until then, schema changes may make and alter the tables that it would load.
    has_reached_goal_ = has_reached_goal_ || (end && applier.FinishAt(*end));
    return has_reached_goal_ && new_tables_->HasLoadedAll();
  }

  // Returns false if the source is not known here.
  bool StartLoader() {
    if (new_tables_) {
      new_tables_->LookAgain();
    } else if (StartsAtDatabase(StagesWriting(running_.group.trail)) && !running_.options.dry_run) {
      new_tables_.emplace(Stage{running_.group, running_.settings}, log_);
    }
    return new_tables_.has_value();
  }

  [[nodiscard]] Error NeedsReload(const auto& loads) const {
    const auto load = std::ranges::find_if(loads, &TableLoad::IsLeftByDdl);
    const TablePair& pair = (*load).pair;
    return {ErrorCode::kGap,
            fmt::format("after a schema change, {} must be loaded, and no Extract of this home "
                        "knows its source",
                        ToString(pair.target)),
            fmt::format("run RELOAD TABLE {}, REPLICAT {}, SOURCEDB url; the other tables flow "
                        "once the Replicat is started",
                        ToString(pair.source), running_.group.name)};
  }

  // Returns false if the session must end.
  bool WorkBetweenTransactions(Applier& applier) {
    std::vector<ControlRequest>& requests = pauses_.OtherRequests();
    while (!requests.empty()) {
      const ControlRequest request = std::move(requests.front());
      requests.erase(requests.begin());
      if (request.Text() != kReloadRequest) {
        request.Reply(
            AnswerCollisionRequest(request.Text(), applier, running_.settings, memory_, log_));
      } else if (AnswerReloadRequest(request, running_, log_)) {
        if (new_tables_) {
          new_tables_->Replace(running_.settings);
        }
        return false;
      }
    }
    statements_.RunDue(applier.Session());
    return true;
  }

  void RequireNoneHeld(const TableLoads& loads) const {
    for (const TableLoad& load : std::views::values(loads)) {
      if (load.IsAwaited()) {
        throw Error(ErrorCode::kInUse,
                    fmt::format("the other tables have caught up, but the load or repair of {} has "
                                "not ended",
                                ToString(load.pair.target)),
                    fmt::format("wait for it, or give its command again, or RELOAD TABLE {}, "
                                "REPLICAT {}",
                                ToString(load.pair.source), running_.group.name));
      }
    }
  }

  RunningGroup& running_;
  Standby& standby_;
  StandaloneStatements& statements_;
  Monitor& monitor_;
  Log& log_;
  std::vector<GroupSettings> rivals_;
  std::unique_ptr<TrailReader> trail_;
  Definitions source_tables_;
  std::optional<Goal> goal_;
  ApplyMemory memory_;
  Pauses pauses_;
  std::optional<NewTableLoader> new_tables_;
  bool has_connected_ = false;
  bool has_reached_goal_ = false;
  // A later session must not take what this run has applied for an earlier run's.
  bool task_is_placed_ = false;
};

}  // namespace

void RunReplicat(RunningGroup& running, Monitor& monitor, Log& log) {
  if (running.options.dry_run) {
    MakeHarmless(running.settings);
  }
  StartDiscardFile(running.settings);
  StandaloneStatements statements(running.settings, log);
  statements.RunAround([&] {
    std::optional<Replicat> replicat;
    Standby standby(running, monitor, log, [&] { replicat.reset(); });
    KeepConnected(log, monitor, [&](const std::function<void()>& connected) {
      return standby.RunTurn([&] {
        if (!replicat) {
          replicat.emplace(running, standby, statements, monitor, log);
        }
        return replicat->RunSession(connected);
      });
    });
  });
}

}  // namespace trailgate
