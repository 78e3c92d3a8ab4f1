#include "process/purge/background_purge.h"

#include <condition_variable>
#include <mutex>

#include "home/layout.h"
#include "process/purge/purger.h"

namespace trailgate {
namespace {

constexpr std::chrono::seconds kReplicatPurgeInterval{2};

}  // namespace

BackgroundPurge::BackgroundPurge(std::filesystem::path trail, std::vector<PurgeRule> rules,
                                 Report& report)
    : trail_(std::move(trail)),
      settings_{.purge = std::move(rules), .check_every = kReplicatPurgeInterval},
      report_(report) {
  for (PurgeRule& rule : settings_.purge) {
    rule.trails = rule.trails.empty() ? trail_.native() : rule.trails;
  }
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

// It does not wait through base/stop.h, as its last round comes after the stop.
void BackgroundPurge::Run(const std::stop_token& stop) {
  try {
    const std::vector<PurgeRule> managers = LoadManagerSettings(kManagerParameterFile).purge;
    settings_.purge.insert(settings_.purge.end(), managers.begin(), managers.end());
    Purger purger(settings_, report_, trail_);
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (!stop.stop_requested()) {
      purger.PurgeIfDue(SteadyClock::now());
      never.wait_for(lock, stop, kReplicatPurgeInterval, [] { return false; });
    }
    Purger(settings_, report_, trail_).PurgeIfDue(SteadyClock::now());
  } catch (...) {
    WarnOf(CurrentError(), "The trail is not purged until the next start", report_);
  }
}

}  // namespace trailgate
