#include "manager/supervisor.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "admin/chosen_groups.h"
#include "base/stop.h"
#include "home/hold.h"
#include "home/status_file.h"

namespace trailgate {
namespace {

bool Covers(const GroupPattern& pattern, const GroupStatus& group) {
  return pattern.kind.value_or(group.kind) == group.kind && Matches(Name{pattern.name}, group.name);
}

bool WantsStart(const StartRule& rule, const GroupStatus& group) {
  const Status& status = group.status;
  const bool was_interrupted = status.started != Timestamp() && !status.dismissed;
  return Covers(rule.groups, group) && !IsAlive(status) &&
         (was_interrupted || !rule.unless_stopped);
}

bool WantsRestart(const Status& status) {
  return status.state == RunState::kAbended && !status.dismissed;
}

}  // namespace

Supervisor::Supervisor(const ManagerSettings& settings, Report& report, Launcher launch,
                       SteadyClock::time_point now)
    : settings_(settings),
      report_(report),
      launch_(std::move(launch)),
      autostart_at_(now + settings.boot_delay) {}

void Supervisor::Watch(const std::vector<GroupStatus>& groups, SteadyClock::time_point now) {
  if (autostart_at_ && now < *autostart_at_) {
    return;
  }
  const bool first_round = std::exchange(autostart_at_, std::nullopt).has_value();
  for (const GroupStatus& group : groups) {
    const auto wants_start = [&](const StartRule& rule) { return WantsStart(rule, group); };
    if (first_round && std::ranges::any_of(settings_.autostart, wants_start)) {
      Start(group);
    } else {
      WatchGroup(group, now);
    }
  }
}

void Supervisor::Announce(const std::string& name) {
  for (const GroupStatus& group : ListStatuses(std::nullopt, name)) {
    report_.Event(EventLevel::kInfo, EventCode::kManagerStartsGroup, TitleOf(group) + " starting.");
  }
}

void Supervisor::Start(const GroupStatus& group) {
  Announce(group.name);
  try {
    launch_(group.name);
  } catch (const Error& error) {
    ThrowIfStopRequested();
    WarnOf(error, TitleOf(group) + " could not be started", report_);
  }
}

void Supervisor::WatchGroup(const GroupStatus& group, SteadyClock::time_point now) {
  const Status& status = group.status;
  Restarts& restarts = restarts_[group.name];
  if (restarts.run != status.run) {
    restarts = {.run = status.run};
  }
  if (!WantsRestart(status)) {
    return;
  }
  if (!std::exchange(restarts.abend_logged, true)) {
    report_.Event(settings_.down_critical ? EventLevel::kError : EventLevel::kWarning,
                  EventCode::kGroupDown,
                  fmt::format("{} abended: {}", TitleOf(group), TroubleOf(status)));
  }
  const auto rule = std::ranges::find_if(
      settings_.autorestart, [&](const RestartRule& each) { return Covers(each.groups, group); });
  if (rule != settings_.autorestart.end()) {
    RestartIfDue(group, *rule, now);
  }
}

void Supervisor::RestartIfDue(const GroupStatus& group, const RestartRule& rule,
                              SteadyClock::time_point now) {
  Restarts& restarts = restarts_[group.name];
  if (restarts.attempts > 0 && now - restarts.first_attempt >= rule.reset) {
    restarts.attempts = 0;
    restarts.given_up = false;
  }
  if (restarts.attempts > rule.retries) {
    if (!std::exchange(restarts.given_up, true)) {
      report_.Event(EventLevel::kError, EventCode::kGroupDown,
                    fmt::format("{} has abended again after {} restarts, and is left down until "
                                "RESETMINUTES have passed. Correct the cause, and START it.",
                                TitleOf(group), restarts.attempts));
    }
    return;
  }
  const SteadyClock::time_point due = restarts.due.value_or(now + rule.wait);
  restarts.due = due;
  // Under the lock, a STOP comes either before this look, or after there is a process to stop.
  const std::optional<File> lock = now < due ? std::nullopt : TryLockFor(Chore::kRestarting);
  if (!lock || !WantsRestart(ReadStatus(group.name))) {
    return;
  }
  if (restarts.attempts++ == 0) {
    restarts.first_attempt = now;
  }
  restarts.due.reset();
  report_.Event(EventLevel::kInfo, EventCode::kRestarted,
                TitleOf(group) + " restarted automatically.");
  Start(group);
  restarts.run = ReadStatus(group.name).run;
  restarts.abend_logged = restarts.run == group.status.run;
}

}  // namespace trailgate
