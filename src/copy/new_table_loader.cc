#include "copy/new_table_loader.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/stop.h"
#include "connectors/open.h"
#include "copy/handover.h"
#include "copy/loader.h"
#include "copy/new_partitions.h"
#include "home/report.h"

namespace trailgate {
namespace {

constexpr Milliseconds kLookInterval{2000};
// With very many tables, looks are spaced out to take only this share of the time.
constexpr int kLookTimeShare = 200;
constexpr Milliseconds kLongestLookInterval{30'000};
constexpr Milliseconds kLongestFailurePause{600'000};

// A table that cannot be loaded must not keep the others out. Returns why the first cannot.
std::optional<Error> DropUnloadable(const Feed& feed, std::vector<TableFlow>& flows,
                                    const LoadOptions& options) {
  const std::vector<Error> problems = FindLoadProblems(feed, flows, options);
  if (problems.empty()) {
    return std::nullopt;
  }
  std::erase_if(flows, [&](const TableFlow& flow) {
    return !FindLoadProblems(feed, {&flow, 1}, options).empty();
  });
  return problems.front();
}

}  // namespace

NewTableLoader::NewTableLoader(Stage replicat, Log& log)
    : replicat_(std::move(replicat)), log_(log) {
  std::ignore = CurrentFeed();
}

// It ends only with its process.
NewTableLoader::~NewTableLoader() {
  if (work_.valid() && work_.wait_for(Milliseconds(0)) != std::future_status::ready) {
    const bool was_stopping = StopRequested();
    RequestStop();
    work_.wait();
    if (!was_stopping) {
      ForgetStopRequest();
    }
  }
}

void NewTableLoader::Watch() {
  if (!work_.valid()) {
    work_ = std::async(std::launch::async, &NewTableLoader::KeepLooking, this);
  }
}

bool NewTableLoader::HasLoadedAll() {
  if (!work_.valid()) {
    work_ = std::async(std::launch::async, [this] {
      const Feed feed = CurrentFeed();
      const std::unique_ptr<CaptureSetup> source = OpenCaptureSetup(feed.source, log_);
      Load(feed, *source, CaptureStarts(*source));
    });
  }
  if (work_.wait_for(Milliseconds(0)) != std::future_status::ready) {
    return false;
  }
  try {
    work_.get();
  } catch (const Error&) {
    work_ = {};
    throw;
  }
  return true;
}

bool NewTableLoader::AddPartitions() {
  try {
    return AddNewPartitions(CurrentFeed(), log_);
  } catch (const Error& error) {
    // The refused row may have no other cause, so it must not end the run while this can pass.
    if (error.Code() == ErrorCode::kUnavailable || error.Code() == ErrorCode::kStopped) {
      throw;
    }
    WarnOf(error, "New partitions are not added", log_);
    return false;
  }
}

void NewTableLoader::Replace(const GroupSettings& settings) {
  const std::scoped_lock lock(mutex_);
  replicat_.settings = settings;
  has_new_settings_ = true;
}

// The Replicat's file may have been edited since it started.
Feed NewTableLoader::CurrentFeed() {
  std::unique_lock lock(mutex_);
  Stage replicat = replicat_;
  lock.unlock();
  return FeedOf(std::move(replicat), std::nullopt);
}

void NewTableLoader::KeepLooking() {
  std::optional<Feed> feed;
  std::unique_ptr<CaptureSetup> source;
  std::optional<std::map<TableName, Csn>> settled;
  Milliseconds failure_pause = kLookInterval;
  while (!StopRequested()) {
    Milliseconds pause = failure_pause;
    try {
      if (has_new_settings_.exchange(false) || !feed || source == nullptr) {
        feed = CurrentFeed();
        source = OpenCaptureSetup(feed->source, log_);
        settled.reset();
      }
      const SteadyClock::time_point began = SteadyClock::now();
      const std::map<TableName, Csn> starts = CaptureStarts(*source);
      const auto spacing = std::chrono::ceil<Milliseconds>(SteadyClock::now() - began);
      if (starts != settled) {
        feed = CurrentFeed();
        settled = Load(*feed, *source, starts) ? std::optional(starts) : std::nullopt;
      }
      pause = std::clamp(spacing * kLookTimeShare, kLookInterval, kLongestLookInterval);
      failure_pause = kLookInterval;
    } catch (...) {
      const Error error = CurrentError();
      if (!StopRequested()) {
        log_.Warning(fmt::format("New tables are not loaded: {}. Remedy: {}.", error.Cause(),
                                 error.Remedy()));
      }
      source.reset();
      const bool may_pass = error.Code() == ErrorCode::kUnavailable;
      failure_pause =
          std::min(2 * failure_pause, may_pass ? kLongestLookInterval : kLongestFailurePause);
    }
    Sleep(pause);
  }
}

bool NewTableLoader::Load(const Feed& feed, CaptureSetup& source,
                          const std::map<TableName, Csn>& starts) {
  const Group& group = feed.replicat.group;
  const std::unique_ptr<Target> target = OpenTarget(feed.Target());
  const TableLoads loads = ReadLoads(group, *target);
  const std::vector<TableFlow> flows = ListFlows(feed, source, *target);
  if (!VanishedLoads(loads, flows).empty()) {
    Handover(feed, log_).GiveUpVanished();
  }
  std::vector<TableFlow> unfinished;
  std::vector<TableFlow> stale;
  for (const TableFlow& flow : flows) {
    const auto start = starts.find(flow.source->table.name);
    const auto load = loads.find(flow.Pair());
    if (start == starts.end() || (load != loads.end() && load->second.IsHeldForRepair())) {
      continue;
    }
    if (load == loads.end() || load->second.state != TableLoad::State::kJoined ||
        load->second.lacks_foreign_keys) {
      unfinished.push_back(flow);
    } else if (load->second.copied_at < start->second && !flow.is_history) {
      log_.Warning(fmt::format("The log lacks some rows of {}, so it is loaded again.",
                               ToString(flow.source->table.name)));
      stale.push_back(flow);
    }
  }
  const bool is_settled = unfinished.empty() && stale.empty();
  const std::optional<Error> first = LoadSome(feed, source, std::move(unfinished), {});
  const std::optional<Error> second = LoadSome(feed, source, std::move(stale), {.again = true});
  if (const std::optional<Error>& problem = first ? first : second) {
    throw Error(*problem);
  }
  return is_settled;
}

std::optional<Error> NewTableLoader::LoadSome(const Feed& feed, CaptureSetup& source,
                                              std::vector<TableFlow> flows,
                                              const LoadOptions& options) {
  std::optional<Error> problem;
  if (!flows.empty()) {
    problem = DropUnloadable(feed, flows, options);
  }
  if (flows.empty()) {
    return problem;
  }
  for (const LoadProgress& table : LoadTables(feed, flows, options, {}, log_)) {
    log_.Info(fmt::format("Loaded {} rows of {} into {}.", table.rows, ToString(table.pair.source),
                          ToString(table.pair.target)));
  }
  EnableLoggingOf(flows, source);
  return problem;
}

}  // namespace trailgate
