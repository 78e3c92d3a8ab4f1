#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "base/file.h"
#include "base/log.h"
#include "home/monitor.h"
#include "mapping/describe_change.h"
#include "mapping/event.h"

namespace trailgate {

// The event actions that no rollback can undo, and those that follow a commit. It lives as long as
// the process, so that a change that is read again does not repeat them.
class EventEffects {
 public:
  EventEffects(Monitor& monitor, Log& log) : monitor_(monitor), log_(log) {}

  // Call before each transaction that is read from a trail, with the place where it starts there.
  // That orders them, as a trail's CSNs start again when its source is replaced.
  void Begin(const TrailPosition& start) { start_ = start; }

  // `number` counts the events of this change.
  void Perform(const Event& event, std::size_t number, const SourceChange& change);

  // While this holds, call Trace() for every change, after its events.
  [[nodiscard]] bool IsTracing() const { return !traces_.empty(); }
  void Trace(const SourceChange& change);

  // An event wants this transaction committed as soon as that ends, and AfterCommit() then called.
  [[nodiscard]] bool AwaitsCommit(Csn csn) const { return !awaiting_.empty() && awaited_ == csn; }
  // REPORT, SUSPEND and STOP, which is thrown as kStopped.
  void AfterCommit();

  // All has been rolled back after the transaction `committed` and `changes` of the next.
  void ForgetAfter(Csn committed, std::uint64_t changes);

 private:
  using Transaction = std::pair<TrailPosition, Csn>;

  struct OpenTrace {
    File file;
    // The only transaction that it covers, if it does not cover all.
    std::optional<Transaction> only;

    [[nodiscard]] bool HasEndedBefore(const Transaction& other) const {
      return only && *only < other;
    }
  };

  void StartTrace(const EventActions::Trace& trace, const Transaction& transaction);

  Monitor& monitor_;
  Log& log_;
  TrailPosition start_;
  std::tuple<Transaction, std::uint64_t, std::size_t> performed_;
  std::tuple<Transaction, std::uint64_t> traced_;
  std::map<std::string, OpenTrace> traces_;
  // With the first change of the transaction `awaited_` that fired each.
  std::map<const EventActions*, std::uint64_t> awaiting_;
  Csn awaited_ = 0;
};

// Whether every earlier transaction must be complete in the output before these actions.
[[nodiscard]] bool NeedsEarlierCommits(const EventActions& actions);

// Set for ABORT, and for a FORCESTOP inside a transaction: nothing of it may be committed.
[[nodiscard]] std::optional<Error> AbortOf(const EventActions& actions, const SourceChange& change);

}  // namespace trailgate
