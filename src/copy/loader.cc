#include "copy/loader.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <thread>
#include <utility>

#include "apply/known_tables.h"
#include "base/stop.h"
#include "connectors/open.h"
#include "copy/bad_value_check.h"
#include "copy/foreign_keys.h"
#include "copy/load_checks.h"
#include "copy/load_diary.h"
#include "copy/load_round.h"
#include "copy/new_columns.h"
#include "copy/new_partitions.h"
#include "copy/source_reference.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostChosenJobs = 4;
// With these, a source or target has about a minute to come back.
constexpr int kMostFruitlessRounds = 16;
constexpr std::chrono::seconds kTrustedIdleTime{10};
constexpr Milliseconds kFirstRoundPause{100};
constexpr Milliseconds kLongestRoundPause{5000};

class SharedLog : public Log {
 public:
  explicit SharedLog(Log& log) : log_(log) {}

  void Info(std::string_view message) override {
    const std::scoped_lock lock(mutex_);
    log_.Info(message);
  }

  void Warning(std::string_view message) override {
    const std::scoped_lock lock(mutex_);
    log_.Warning(message);
  }

  void Exclusively(const std::function<void()>& work) {
    const std::scoped_lock lock(mutex_);
    work();
  }

 private:
  Log& log_;
  std::mutex mutex_;
};

std::vector<LoadProgress> AtTheStart(const LoadPlan& plan) {
  std::vector<LoadProgress> tables;
  tables.reserve(plan.tasks.size());
  for (const LoadTask& task : plan.tasks) {
    tables.push_back({task.load.pair});
  }
  return tables;
}

std::vector<TableName> TargetsOf(std::span<const TableFlow> flows) {
  std::vector<TableName> targets;
  targets.reserve(flows.size());
  for (const TableFlow& flow : flows) {
    targets.push_back(flow.target);
  }
  return targets;
}

// `defined_after`: the source had come this far before the plan read its definitions.
void HoldAndMake(const LoadPlan& plan, Csn defined_after, Handover& handover, TableMaker& maker) {
  std::vector<TableLoad> held;
  std::vector<TableName> outdated;
  for (const LoadTask& task : plan.tasks) {
    if (task.replaces) {
      outdated.push_back(task.flow->target);
    }
    if (task.copies) {
      TableLoad& load = held.emplace_back(task.load);
      load.shape = ShapeOf(*task.flow->source);
      if (task.Makes() || load.shaped_at == TableLoad::kUnshaped) {
        load.shaped_at = defined_after;
      }
    }
  }
  maker.Drop(outdated);
  handover.Hold(std::move(held));
  if (const std::vector<TableMaker::NewTable> missing = MissingTables(plan); !missing.empty()) {
    maker.Create(missing);
  }
}

std::vector<const TableFlow*> FlowsStillHeld(const LoadPlan& plan, const Handover& handover) {
  const TableLoads loads = handover.Loads();
  std::vector<const TableFlow*> flows;
  for (const LoadTask& task : plan.tasks) {
    const auto found = loads.find(task.load.pair);
    if (found != loads.end() && found->second.IsAwaited()) {
      flows.push_back(task.flow);
    }
  }
  return flows;
}

class Loader {
 public:
  Loader(const Feed& feed, LoadPlan& plan, const LoadOptions& options, Handover& handover,
         std::unique_ptr<CaptureSetup>& source, Log& log)
      : plan_(plan),
        source_(source),
        options_(options),
        outer_log_(log),
        log_(log),
        meter_(AtTheStart(plan), options.most_bytes_per_second),
        work_{.feed = feed, .plan = plan, .handover = handover, .meter = meter_, .log = log_} {}

  std::vector<LoadProgress> Run(const LoadWatcher& watcher) {
    LoadDiary diary(work_.feed.replicat.group);
    try {
      RunRounds(watcher, diary);
    } catch (...) {
      diary.End(meter_.Tables());
      throw;
    }
    diary.End(meter_.Tables());
    return meter_.Tables();
  }

 private:
  void RunRounds(const LoadWatcher& watcher, LoadDiary& diary) {
    const auto tick = [&] {
      diary.Update(meter_.Tables());
      if (watcher) {
        log_.Exclusively([&] { watcher(meter_.Tables()); });
      }
    };
    Milliseconds pause = kFirstRoundPause;
    int fruitless = 0;
    for (bool is_first = true; !Unfinished().empty(); is_first = false) {
      const std::size_t before = Unfinished().size() - work_.needs_mapping.size();
      try {
        RunRound(is_first, tick);
      } catch (const Error& error) {
        if (Unfinished().size() - work_.needs_mapping.size() != before) {
          fruitless = 0;
          pause = kFirstRoundPause;
        }
        if (error.Code() != ErrorCode::kUnavailable || ++fruitless > kMostFruitlessRounds) {
          throw;
        }
        log_.Warning(fmt::format("{}. The unfinished tables start again.", error.Cause()));
        Sleep(std::exchange(pause, std::min(2 * pause, kLongestRoundPause)));
      }
    }
    tick();
  }

  [[nodiscard]] std::vector<std::size_t> Unfinished() const {
    const std::vector<LoadProgress> tables = meter_.Tables();
    std::vector<std::size_t> tasks;
    for (std::size_t index = 0; index < tables.size(); ++index) {
      if (tables[index].phase != LoadProgress::Phase::kDone) {
        tasks.push_back(index);
      }
    }
    return tasks;
  }

  [[nodiscard]] std::size_t Jobs() const {
    const bool takes_one_writer = work_.handover.Connection().OpenPeer() == nullptr;
    if (takes_one_writer) {
      return 1;
    }
    const std::size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
    return options_.jobs != 0 ? options_.jobs : std::min(cores, kMostChosenJobs);
  }

  void RunRound(bool is_first, const std::function<void()>& tick) {
    const Feed& feed = work_.feed;
    if (!is_first) {
      work_.handover.Reconnect();
      source_ = OpenCaptureSetup(feed.source, outer_log_);
    }
    const std::vector<std::size_t> tasks = Unfinished();
    std::vector<const TableFlow*> copied;
    std::vector<TableFlow> older;
    for (const std::size_t index : tasks) {
      LoadTask& task = plan_.tasks[index];
      // Only the target knows whether a commit whose reply was lost took place.
      task.copies = work_.handover.LoadOf(task.load.pair).state == TableLoad::State::kLoading;
      meter_.Enter(index, LoadProgress::Phase::kWaiting);
      if (task.copies) {
        copied.push_back(task.flow);
      }
      if (task.copies && task.load.may_empty && (!task.Makes() || !is_first)) {
        older.push_back(*task.flow);
      }
    }
    // First, so that nothing is emptied if the source cannot be read.
    const std::unique_ptr<Snapshot> snapshot = OpenFeedSnapshot(feed, {.readers = Jobs()}, log_);
    RequireUnaltered(feed, copied, *source_);
    work_.source = source_->Facts();
    if (!older.empty()) {
      const std::unique_ptr<TableMaker> maker =
          LoadMark(feed, work_.source.site).OpenMaker(EndsOf(older), log_);
      maker->WaiveUnprovenChecks(TargetsOf(older));
      maker->Empty(TargetsOf(older));
      AddNewPartitions(feed, older, log_);
    }
    LoadRound(work_, *snapshot, tasks).Run(tick);
  }

  LoadPlan& plan_;
  std::unique_ptr<CaptureSetup>& source_;
  const LoadOptions& options_;
  Log& outer_log_;
  SharedLog log_;
  LoadMeter meter_;
  LoadWork work_;
};

}  // namespace

void ThrowProblems(const std::vector<Error>& problems, Log& log) {
  for (std::size_t index = 1; index < problems.size(); ++index) {
    log.Warning(fmt::format("{}. Remedy: {}.", problems[index].Cause(), problems[index].Remedy()));
  }
  if (!problems.empty()) {
    throw Error(problems.front());
  }
}

std::vector<Error> FindLoadProblems(const Feed& feed, std::span<const TableFlow> flows,
                                    const LoadOptions& options) {
  SilentLog silent;
  const std::unique_ptr<Target> target = OpenTarget(feed.Target());
  const TableLoads loads = ReadLoads(feed.replicat.group, *target);
  LoadPlan plan = PlanLoads(feed, flows, loads, options, *OpenTableMaker(feed.Target(), silent));
  std::ranges::move(FindBadValueProblems(feed, plan, *target), std::back_inserter(plan.problems));
  return plan.problems;
}

std::vector<LoadProgress> LoadTables(const Feed& feed, std::span<const TableFlow> flows,
                                     const LoadOptions& options, const LoadWatcher& watcher,
                                     Log& log) {
  Handover handover(feed, log);
  handover.GiveUpVanished();
  // Another load may have made some while this one waited.
  std::vector<TableFlow> present(flows.begin(), flows.end());
  NoteWhichExist(present, handover.Connection());
  std::unique_ptr<CaptureSetup> source = OpenCaptureSetup(feed.source, log);
  const LoadMark mark(feed, source->Facts().site);
  mark.Require(present, handover.Connection());
  std::unique_ptr<TableMaker> maker = mark.OpenMaker(EndsOf(present), log);
  const Csn defined_after = source->CurrentCsn(SourceReference(feed));
  LoadPlan plan = PlanLoads(feed, present, handover.Loads(), options, *maker);
  ThrowProblems(plan.problems, log);
  AddColumnsToLoad(feed, plan, handover.Connection(), *maker, log);
  RequireLoadable(feed, plan, options, handover.Connection(), *maker);
  HoldAndMake(plan, defined_after, handover, *maker);
  maker.reset();
  if (options.before_snapshot) {
    options.before_snapshot();
  }
  std::vector<LoadProgress> loaded;
  const Deadline is_fresh(kTrustedIdleTime);
  try {
    loaded = Loader(feed, plan, options, handover, source, log).Run(watcher);
  } catch (const Error& error) {
    // The tables that are whole need not wait for the one that has failed.
    if (!error.IsInterruption()) {
      handover.Reconnect();
      source = OpenCaptureSetup(feed.source, log);
      handover.Join(*source);
      RequireUnaltered(feed, FlowsStillHeld(plan, handover), *source);
    }
    throw;
  }
  // They may have been idle for hours.
  if (is_fresh.Passed()) {
    handover.Reconnect();
    source = OpenCaptureSetup(feed.source, log);
  }
  handover.Join(*source);
  AddWaitingForeignKeys(feed, handover, log);
  return loaded;
}

void AdoptTables(const Feed& feed, std::span<const TableFlow> flows, Log& log) {
  Handover handover(feed, log);
  const std::map<TableName, Csn> starts = CaptureStarts(*OpenCaptureSetup(feed.source, log));
  std::vector<TableLoad> loads;
  std::vector<KnownTable> described;
  loads.reserve(flows.size());
  described.reserve(flows.size());
  for (const TableFlow& flow : flows) {
    described.push_back(
        {flow.captured, OutlineOf(*handover.Connection().DescribeTable(flow.target))});
    const auto start = starts.find(flow.source->table.name);
    loads.push_back({.pair = flow.Pair(),
                     .state = TableLoad::State::kJoined,
                     .copied_at = start == starts.end() ? 0 : start->second});
  }
  NoteLoadedTables(feed.replicat.group.name, described);
  handover.Save(loads, handover.Connection());
}

}  // namespace trailgate
