#include "copy/new_table_loader.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/stop.h"
#include "connectors/open.h"
#include "copy/handover.h"
#include "copy/new_partitions.h"
#include "copy/source_reference.h"
#include "home/pause.h"
#include "home/report.h"

namespace trailgate {
namespace {

constexpr Milliseconds kLookInterval{2000};
constexpr Milliseconds kCatchUpPoll{20};
constexpr Milliseconds kNewsPoll{500};
// With very many tables, looks are spaced out to take only this share of the time.
constexpr int kLookTimeShare = 200;
constexpr Milliseconds kLongestLookInterval{30'000};
constexpr Milliseconds kLongestFailurePause{600'000};

Error StaleWithOwnRows(const Feed& feed, const TableFlow& flow) {
  const std::string source = ToString(flow.source->table.name);
  return {ErrorCode::kGap,
          fmt::format("the log lacks some rows of {}, and {} is not emptied unasked, as it may "
                      "hold others",
                      source, ToString(flow.target)),
          fmt::format("run trailgate verify {1} --repair, or RELOAD TABLE {0}, REPLICAT {1}",
                      source, feed.replicat.group.name)};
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

void NewTableLoader::Watch(Csn reached) {
  reached_ = reached;
  if (!work_.valid()) {
    work_ = std::async(std::launch::async, &NewTableLoader::KeepLooking, this);
  }
}

bool NewTableLoader::HasLoadedAll() {
  if (!work_.valid()) {
    has_news_ = false;
    work_ = std::async(std::launch::async, [this] {
      const Feed feed = CurrentFeed();
      const std::unique_ptr<CaptureSetup> source = OpenCaptureSetup(feed.source, log_);
      Load(feed, *source, FindTableNeeds(feed, *source, CaptureStarts(*source)));
    });
  }
  if (work_.wait_for(Milliseconds(0)) != std::future_status::ready) {
    return false;
  }
  const std::shared_future<void> done = std::exchange(work_, {});
  if (has_news_) {
    return false;
  }
  done.get();
  work_ = done;
  return true;
}

bool NewTableLoader::ExplainRefusal() {
  try {
    const Feed feed = CurrentFeed();
    bool has_news = AddNewPartitions(feed, log_);
    const std::unique_ptr<CaptureSetup> source = OpenCaptureSetup(feed.source, log_);
    const std::map<TableName, Csn> starts = CaptureStarts(*source);
    for (const TableFlow& flow : FindTableNeeds(feed, *source, starts).stale) {
      const Csn start = starts.at(flow.source->table.name);
      has_news = std::exchange(stale_before_[flow.Pair()], start) != start || has_news;
    }
    return has_news;
  } catch (const Error& error) {
    // The refused row may have no other cause, so it must not end the run while this can pass.
    if (error.IsInterruption()) {
      throw;
    }
    WarnOf(error, "New partitions and tables are not looked for", log_);
    return false;
  }
}

bool NewTableLoader::WillLoadAgain(const TableLoad& load) const {
  const auto found = stale_before_.find(load.pair);
  return found != stale_before_.end() && load.copied_at < found->second;
}

void NewTableLoader::CheckOnce(Target& target) {
  if (!has_checked_ && replicat_.settings.loads_new_tables) {
    RequireNoUnloadedRows(CurrentFeed(), target);
    has_checked_ = true;
  }
}

void NewTableLoader::Replace(const GroupSettings& settings) {
  const std::scoped_lock lock(mutex_);
  replicat_.settings = settings;
  has_news_ = true;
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
      if (has_news_.exchange(false) || !feed || source == nullptr) {
        feed = CurrentFeed();
        source = OpenCaptureSetup(feed->source, log_);
        settled.reset();
      }
      const SteadyClock::time_point began = SteadyClock::now();
      const std::map<TableName, Csn> starts = CaptureStarts(*source);
      const auto spacing = std::chrono::ceil<Milliseconds>(SteadyClock::now() - began);
      if (starts != settled) {
        feed = CurrentFeed();
        TableNeeds needs = FindTableNeeds(*feed, *source, starts);
        settled = needs.HasLoads() ? std::nullopt : std::optional(starts);
        if (SelectionOf(*feed).ddl && (needs.HasLoads() || needs.some_have_vanished)) {
          needs = NeedsOnceCaughtUp(*feed, *source, needs);
        }
        Load(*feed, *source, needs);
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
    for (const Deadline next_look(pause); !next_look.Passed() && !has_news_;) {
      Sleep(std::min(pause, kNewsPoll));
    }
  }
}

// Schema changes that the Replicat has yet to read may make a table, or alter it again.
TableNeeds NewTableLoader::NeedsOnceCaughtUp(const Feed& feed, CaptureSetup& source,
                                             const TableNeeds& earlier) const {
  for (const Csn now = source.CurrentCsn(SourceReference(feed)); reached_ < now;) {
    Sleep(kCatchUpPoll);
  }
  TableNeeds needs = FindTableNeeds(feed, source, CaptureStarts(source));
  const auto keep_those_in = [](std::vector<TableFlow>& flows,
                                const std::vector<TableFlow>& known) {
    std::erase_if(flows, [&](const TableFlow& flow) {
      return std::ranges::find(known, flow.Pair(), &TableFlow::Pair) == known.end();
    });
  };
  keep_those_in(needs.unfinished, earlier.unfinished);
  keep_those_in(needs.stale, earlier.stale);
  return needs;
}

void NewTableLoader::Load(const Feed& feed, CaptureSetup& source, const TableNeeds& needs) {
  if (needs.some_have_vanished) {
    Handover(feed, log_).GiveUpVanished();
  }
  for (const TableFlow& flow : needs.stale) {
    log_.Warning(fmt::format("The log lacks some rows of {}, so it is loaded again.",
                             ToString(flow.source->table.name)));
  }
  const std::optional<Error> first = LoadEach(feed, source, needs.unfinished, false);
  const std::optional<Error> second = LoadEach(feed, source, needs.stale, true);
  if (const std::optional<Error>& problem = first ? first : second) {
    throw Error(*problem);
  }
  if (!needs.stale_with_own_rows.empty()) {
    throw StaleWithOwnRows(feed, needs.stale_with_own_rows.front());
  }
}

// A table that cannot be loaded must not keep the others out.
std::optional<Error> NewTableLoader::LoadEach(const Feed& feed, CaptureSetup& source,
                                              std::span<const TableFlow> flows, bool again) {
  std::optional<Error> problem = TryToLoad(feed, source, flows, again);
  if (!problem || flows.size() == 1) {
    return problem;
  }
  problem.reset();
  for (const TableFlow& flow : flows) {
    if (std::optional<Error> own = TryToLoad(feed, source, {&flow, 1}, again); !problem) {
      problem = std::move(own);
    }
  }
  return problem;
}

std::optional<Error> NewTableLoader::TryToLoad(const Feed& feed, CaptureSetup& source,
                                               std::span<const TableFlow> flows, bool again) {
  if (flows.empty()) {
    return std::nullopt;
  }
  LoadOptions options{.trusted = LoadOptions::Trusted::kNone, .again = again};
  // The flows come from these groups' files, which may have been edited since they started.
  options.before_snapshot = [&] {
    for (const Stage& stage : std::views::reverse(feed.upstream)) {
      ReloadTables(stage.group.name);
    }
  };
  try {
    ThrowProblems(FindLoadProblems(feed, flows, options), log_);
    for (const LoadProgress& table : LoadTables(feed, flows, options, {}, log_)) {
      log_.Info(fmt::format("Loaded {} rows of {} into {}.", table.rows,
                            ToString(table.pair.source), ToString(table.pair.target)));
    }
  } catch (const Error& error) {
    if (error.IsInterruption()) {
      throw;
    }
    return error;
  }
  EnableLoggingOf(flows, source);
  return std::nullopt;
}

}  // namespace trailgate
