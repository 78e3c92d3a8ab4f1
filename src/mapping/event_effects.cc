#include "mapping/event_effects.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <ranges>
#include <vector>

#include "mapping/shell_action.h"

namespace trailgate {

using Ending = EventActions::Ending;

void EventEffects::Perform(const Event& event, std::size_t number, const SourceChange& change) {
  const EventActions& actions = *event.actions;
  const bool follows_commit = actions.checkpoint_after || actions.report || actions.suspend ||
                              actions.ending != Ending::kNone;
  if (follows_commit) {
    awaiting_.try_emplace(&actions, change.place.ordinal);
    awaited_ = change.place.transaction.csn;
  }
  const Transaction transaction(start_, change.place.transaction.csn);
  const std::tuple place(transaction, change.place.ordinal, number);
  if (place <= performed_) {
    return;
  }
  if (actions.trace) {
    StartTrace(*actions.trace, transaction);
  }
  performed_ = place;
  if (actions.log != EventActions::LogLevel::kNone) {
    const std::string message =
        fmt::format("Event at {}: {}.", ToString(actions.where), NameChange(change));
    const bool warns = actions.log == EventActions::LogLevel::kWarning;
    (log_.*(warns ? &Log::Warning : &Log::Info))(message);
  }
  std::span<const std::string> values = event.values;
  for (const EventActions::Shell& shell : actions.shells) {
    RunShellAction(shell, values.first(shell.variables.size()), actions.where, log_);
    values = values.subspan(shell.variables.size());
  }
}

void EventEffects::Trace(const SourceChange& change) {
  const Transaction transaction(start_, change.place.transaction.csn);
  const std::tuple place(transaction, change.place.ordinal);
  // The tables of one TRUNCATE share a place.
  if (place < traced_ || (place == traced_ && !change.is_truncate)) {
    return;
  }
  traced_ = place;
  std::erase_if(traces_,
                [&](const auto& entry) { return entry.second.HasEndedBefore(transaction); });
  for (const auto& [name, trace] : traces_) {
    trace.file.Write(DescribeChange("Traced", change) + "\n");
  }
}

void EventEffects::AfterCommit() {
  std::vector<const EventActions*> due;
  std::ranges::copy(std::views::keys(awaiting_), std::back_inserter(due));
  awaiting_.clear();
  if (std::ranges::any_of(due, &EventActions::report)) {
    monitor_.ReportStatistics();
  }
  if (const auto found = std::ranges::find_if(due, &EventActions::suspend); found != due.end()) {
    log_.Info(fmt::format("Suspended by the event at {}, until SEND ... RESUME.",
                          ToString((*found)->where)));
    monitor_.Suspend();
  }
  for (const EventActions* const actions : due) {
    if (actions->ending != Ending::kNone) {
      log_.Info(fmt::format("Stopping, for the event at {}.", ToString(actions->where)));
      throw Error(ErrorCode::kStopped, "stopped by an event");
    }
  }
}

void EventEffects::ForgetAfter(Csn committed, std::uint64_t changes) {
  if (awaited_ != committed) {
    std::erase_if(awaiting_, [&](const auto& entry) { return entry.second > changes; });
  }
}

void EventEffects::StartTrace(const EventActions::Trace& trace, const Transaction& transaction) {
  const auto only = trace.one_transaction ? std::optional(transaction) : std::nullopt;
  if (const auto open = traces_.find(trace.file);
      open != traces_.end() && !open->second.HasEndedBefore(transaction)) {
    if (!only) {
      open->second.only.reset();
    }
    return;
  }
  const int flags = O_WRONLY | O_CREAT | O_APPEND | (trace.purge ? O_TRUNC : 0);
  traces_.insert_or_assign(trace.file, OpenTrace{File(trace.file, flags), only});
}

bool NeedsEarlierCommits(const EventActions& actions) {
  return actions.checkpoint_before || actions.rollover || !actions.shells.empty() ||
         actions.ending == Ending::kAbort || actions.ending == Ending::kForceStop;
}

std::optional<Error> AbortOf(const EventActions& actions, const SourceChange& change) {
  const bool is_forced = actions.ending == Ending::kForceStop && !change.place.ends_transaction;
  if (actions.ending != Ending::kAbort && !is_forced) {
    return std::nullopt;
  }
  return Error(ErrorCode::kInvalidInput,
               fmt::format("EVENTACTIONS ({}) was triggered by the {}",
                           is_forced ? "FORCESTOP" : "ABORT", NameChange(change)),
               "change the statement, or pass over that transaction with START ... AFTERCSN",
               actions.where);
}

}  // namespace trailgate
