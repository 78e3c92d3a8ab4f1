#include "manager/lag_watch.h"

#include <fmt/core.h>

#include <utility>

#include "admin/chosen_groups.h"
#include "home/time_text.h"

namespace trailgate {
namespace {

constexpr std::chrono::seconds kUsualLagReport = std::chrono::hours(1);

bool TakeTurn(Timestamp& last, std::optional<std::chrono::seconds> every, Timestamp now) {
  if (last == Timestamp() || last > now) {
    last = now;
  }
  if (!every || now - last < *every) {
    return false;
  }
  last = now;
  return true;
}

}  // namespace

LagWatch::LagWatch(const ManagerSettings& settings, Report& report)
    : settings_(settings), report_(report) {}

void LagWatch::Watch(const std::vector<GroupStatus>& groups, Timestamp now) {
  const bool lag_due =
      TakeTurn(last_lag_report_, settings_.lag_report_every.value_or(kUsualLagReport), now);
  const bool up_due = TakeTurn(last_up_report_, settings_.up_report_every, now);
  const bool down_due = TakeTurn(last_down_report_, settings_.down_report_every, now);
  for (const GroupStatus& group : groups) {
    const Status& status = group.status;
    if (status.state != RunState::kStopped) {
      WatchLag(group, lag_due, now);
    }
    if (IsAlive(status) && up_due) {
      report_.Info(TitleOf(group) + " is running.");
    } else if (!IsAlive(status) && down_due) {
      report_.Event(settings_.down_critical ? EventLevel::kWarning : EventLevel::kInfo,
                    EventCode::kGroupDown,
                    fmt::format("{} is {}.", TitleOf(group), ToString(status.state)));
    }
  }
}

LagWatch::Level LagWatch::LevelOf(std::chrono::seconds lag) const {
  if (settings_.lag_critical && lag >= *settings_.lag_critical) {
    return Level::kCritical;
  }
  return settings_.lag_info && lag >= *settings_.lag_info ? Level::kNotable : Level::kLow;
}

void LagWatch::WatchLag(const GroupStatus& group, bool report_due, Timestamp now) {
  const std::chrono::seconds lag = LagOf(group.status, now);
  const Level level = LevelOf(lag);
  // A lag that hovers around a threshold is logged once, and not at every crossing.
  const Level with_margin = LevelOf(2 * lag);
  Level& logged = levels_[group.name];
  const bool crossed = level > logged || with_margin < logged;
  const bool reported = level != Level::kLow || (settings_.lag_report_every && !settings_.lag_info);
  if (!crossed && !(report_due && reported)) {
    return;
  }
  logged = level;
  const bool critical = level == Level::kCritical;
  report_.Event(critical ? EventLevel::kWarning : EventLevel::kInfo,
                critical ? EventCode::kLagCritical : EventCode::kLag,
                fmt::format("Lag for {} is {} (checkpoint updated {} ago).", TitleOf(group),
                            DurationText(lag), DurationText(SinceCheckpoint(group.status, now))));
}

}  // namespace trailgate
