#include "admin/health.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "home/held_tables.h"
#include "home/layout.h"
#include "home/load_note.h"
#include "home/time_text.h"
#include "params/manager_settings.h"

namespace trailgate {
namespace {

constexpr std::chrono::seconds kUsualLagLimit{30};

// How the waits begin that are told in Trailgate's own words. Any other quotes an error.
constexpr auto kPlainWaits =
    std::to_array<std::string_view>({"DEFERAPPLYINTERVAL", "REPLICAT ", "a load, ", "as a standby",
                                     "its Extract ", "its consumer group", "the load of "});

std::string_view KindOfFailure(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInvalidInput:
      return "a parameter or a setting is wrong";
    case ErrorCode::kNotSupported:
      return "it met something that it cannot replicate";
    case ErrorCode::kNotFound:
      return "a table, column or file that it needs is missing";
    case ErrorCode::kInUse:
      return "something that it needs is in use";
    case ErrorCode::kPermissionDenied:
      return "it lacks a permission";
    case ErrorCode::kLoginRefused:
      return "its login was refused";
    case ErrorCode::kUnavailable:
      return "a server could not be reached";
    case ErrorCode::kDatabase:
      return "the database reported an error";
    case ErrorCode::kRowRefused:
      return "a change was refused";
    case ErrorCode::kFenced:
      return "another process has moved its checkpoint";
    case ErrorCode::kGap:
      return "changes that it needs are missing";
    case ErrorCode::kDamaged:
      return "a file or a message is damaged";
    case ErrorCode::kIo:
      return "a file could not be read or written";
    case ErrorCode::kNoSpace:
      return "a disk is full";
    case ErrorCode::kStopped:
      return "it was stopped before it had finished";
  }
  return "it failed";
}

std::string DescribeWait(const Status& status) {
  const bool is_plain = status.activity == Activity::kSuspended ||
                        std::ranges::any_of(kPlainWaits, [&](std::string_view start) {
                          return status.detail.starts_with(start);
                        });
  if (is_plain) {
    return TroubleOf(status);
  }
  return status.detail.starts_with("retry ") || status.detail.starts_with("a retry ")
             ? "waiting to try a refused change again"
             : "waiting for a database, another home or disk space, and trying again";
}

Diagnosis DiagnoseStopped(const Group& group, const Status& status) {
  if (status.started == Timestamp()) {
    // sync starts its Replicat only after the load.
    if (const auto load = ReadLoadNote(group); load && load->state == LoadNote::State::kRunning) {
      return {Health::kStarting, "its tables are being loaded"};
    }
    return {Health::kStopped, "it has never been started"};
  }
  // A load task that is stopped before its end abends.
  return group.is_task ? Diagnosis() : Diagnosis{Health::kStopped, "it is not running"};
}

}  // namespace

std::string_view ToString(Health health) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"ok", "unknown", "starting", "different", "lagging", "waiting", "stopped", "abended"});
  return kNames.at(static_cast<std::size_t>(health));
}

std::chrono::seconds LagLimit() try {
  return LoadManagerSettings(kManagerParameterFile).lag_critical.value_or(kUsualLagLimit);
} catch (const Error&) {
  return kUsualLagLimit;
}

Diagnosis Diagnose(const Group& group, const Status& status, std::chrono::seconds lag_limit) {
  if (status.state == RunState::kAbended) {
    return {Health::kAbended, SummarizeAbend(status, ReadAbend(group, status))};
  }
  if (status.state == RunState::kStopped) {
    return DiagnoseStopped(group, status);
  }
  if (status.activity == Activity::kWaiting || status.activity == Activity::kSuspended) {
    return {Health::kWaiting, DescribeWait(status)};
  }
  if (status.state == RunState::kStarting) {
    return {Health::kStarting, "it is checking its parameters and connecting"};
  }
  if (std::string skipping = TroubleOf(status); !skipping.empty()) {
    return {Health::kWaiting, std::move(skipping)};
  }
  const std::chrono::seconds lag = LagOf(status, Now());
  if (!group.is_task && lag > std::chrono::seconds(0) && lag >= lag_limit) {
    return {Health::kLagging, fmt::format("it is {} behind the source", DurationText(lag))};
  }
  std::string held = group.kind == GroupKind::kReplicat ? DescribeHeldTables(group.name) : "";
  return {held.empty() ? Health::kOk : Health::kLagging, std::move(held)};
}

std::string SummarizeAbend(const Status& status, const std::optional<Abend>& abend) {
  if (!abend) {
    const bool was_killed = status.detail.starts_with(fmt::format("process {} ", status.pid));
    return was_killed ? TroubleOf(status) : "it failed; its report says why";
  }
  std::string summary(KindOfFailure(abend->error.Code()));
  if (abend->stuck) {
    summary += fmt::format(", in the transaction with CSN {}", abend->stuck->csn);
  }
  if (const std::string place = ToString(abend->error.Where()); !place.empty()) {
    summary += fmt::format(" ({})", place);
  }
  return summary;
}

}  // namespace trailgate
