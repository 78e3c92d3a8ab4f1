#include "process/purge/purger.h"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "home/hold.h"
#include "trail/trail_file.h"
#include "trail/trail_files.h"

namespace trailgate {
namespace {

constexpr std::chrono::seconds kUsualPurgeInterval{60};

std::string OldestKept(const PurgePlan& plan) {
  return fmt::format("{} is kept: {}.", trail::TrailFilePath(plan.trail, plan.keep_from).native(),
                     plan.reason);
}

}  // namespace

Purger::Purger(const ManagerSettings& settings, Report& report, std::filesystem::path only)
    : settings_(settings), report_(report), only_(std::move(only)), due_(settings.purge.size()) {}

void Purger::PurgeIfDue(SteadyClock::time_point now) {
  for (std::size_t index = 0; index < due_.size(); ++index) {
    if (now < due_[index]) {
      continue;
    }
    // The readers are listed under the lock, so none is added or moved before the files are gone.
    const std::optional<File> lock = TryLockFor(Chore::kPurging);
    if (!lock) {
      return;
    }
    const PurgeRule& rule = settings_.purge[index];
    due_[index] = now + rule.every.value_or(settings_.check_every.value_or(kUsualPurgeInterval));
    for (const std::filesystem::path& trail : TrailsOf(rule)) {
      try {
        if (only_.empty() || SameTrail(trail, only_)) {
          Purge(trail, ListGroups());
        }
      } catch (const Error& error) {
        if (std::exchange(holds_[trail], error.Cause()) != error.Cause()) {
          WarnOf(error, fmt::format("Trail {} cannot be purged", trail.native()), report_);
        }
      }
    }
  }
}

std::string Purger::Describe() const {
  if (settings_.purge.empty()) {
    return "There is no PURGEOLDEXTRACTS in dirprm/mgr.prm, so no trail file is ever purged.";
  }
  constexpr std::string_view kRow = "\n{:<40} {:>8} {:>8} {:>8}";
  std::string text =
      "\nPurgeOldExtracts Rules" + fmt::format(kRow, "Fileset", "MinHours", "MinFiles", "UseCP");
  std::set<std::filesystem::path> trails;
  for (const PurgeRule& rule : settings_.purge) {
    text += fmt::format(kRow, rule.trails,
                        std::chrono::floor<std::chrono::hours>(rule.keep_for).count(),
                        rule.keep_files, rule.use_checkpoints ? 'Y' : 'N');
    std::ranges::copy(TrailsOf(rule), std::inserter(trails, trails.end()));
  }
  const std::vector<Group> groups = ListGroups();
  for (const std::filesystem::path& trail : trails) {
    const PurgePlan plan = PlanPurge(trail, settings_.purge, groups, Now());
    text += fmt::format("\n\nTrail {}\n  {}", trail.native(), OldestKept(plan));
    for (const std::string& need : plan.needs) {
      text += fmt::format("\n  {}.", need);
    }
  }
  return text;
}

void Purger::Purge(const std::filesystem::path& trail, const std::vector<Group>& groups) {
  const PurgePlan plan = PlanPurge(trail, settings_.purge, groups, Now());
  for (const std::filesystem::path& file : RemoveTrailFilesBefore(trail, plan.keep_from)) {
    report_.Event(EventLevel::kInfo, EventCode::kPurged,
                  fmt::format("Purged old extract file {}.", file.native()));
  }
  const std::string hold = plan.held_back ? OldestKept(plan) : "";
  if (std::exchange(holds_[trail], hold) != hold && plan.held_back) {
    report_.Info("Purging is held back. " + hold);
  }
}

}  // namespace trailgate
