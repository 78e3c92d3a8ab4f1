#include "copy/verify/rounds.h"

#include <atomic>
#include <future>

#include "base/stop.h"
#include "copy/verify/comparer.h"

namespace trailgate::verify {
namespace {

constexpr int kMostAttempts = 3;

}  // namespace

Rounds::Rounds(const Plan& plan)
    : plan_(plan), reports_(plan.subjects.size()), attempts_(plan.subjects.size()) {
  for (std::size_t subject = 0; subject < plan.subjects.size(); ++subject) {
    Reset(subject);
    if (!plan.subjects[subject].problem) {
      waiting_.push_back(subject);
    }
  }
}

std::vector<std::size_t> Rounds::Run(Views& views, const Sink& wrong) {
  std::erase_if(waiting_, [&](std::size_t subject) {
    reports_[subject].error = views.Unsettled(plan_.subjects[subject]);
    return reports_[subject].error.has_value();
  });
  std::vector<Outcome> outcomes(plan_.subjects.size(), Outcome::kWaiting);
  std::atomic<std::size_t> next = 0;
  const auto work = [&](std::size_t reader) {
    TableComparer comparer(plan_, views, reader);
    for (std::size_t turn = next++; turn < waiting_.size(); turn = next++) {
      const std::size_t subject = waiting_[turn];
      try {
        comparer.Compare(subject, reports_[subject],
                         [&](const Difference& difference) { wrong(subject, difference); });
        outcomes[subject] = Outcome::kCompared;
      } catch (const SnapshotTooOld& error) {
        outcomes[subject] = Fail(subject, error, true);
        return;
      } catch (const Error& error) {
        outcomes[subject] = Fail(subject, error, false);
        return;
      }
    }
  };
  std::vector<std::future<void>> workers;
  workers.reserve(views.ReaderCount());
  for (std::size_t reader = 0; reader < views.ReaderCount(); ++reader) {
    workers.push_back(std::async(std::launch::async, work, reader));
  }
  for (std::future<void>& worker : workers) {
    worker.get();
  }
  ThrowIfStopRequested();

  std::vector<std::size_t> compared;
  std::erase_if(waiting_, [&](std::size_t subject) {
    if (outcomes[subject] == Outcome::kCompared) {
      compared.push_back(subject);
    }
    return outcomes[subject] != Outcome::kWaiting;
  });
  return compared;
}

void Rounds::Reset(std::size_t subject) {
  const Subject& planned = plan_.subjects[subject];
  TableReport report{.target = planned.Name(), .error = planned.problem};
  report.sources.reserve(planned.flows.size());
  for (const TableFlow& flow : planned.flows) {
    report.sources.push_back(flow.source->table.name);
  }
  if (!planned.problem) {
    report.left_out = planned.left_out;
  }
  reports_[subject] = std::move(report);
}

Rounds::Outcome Rounds::Fail(std::size_t subject, const Error& error, bool may_pass) {
  Reset(subject);
  if (may_pass && ++attempts_[subject] < kMostAttempts) {
    return Outcome::kWaiting;
  }
  reports_[subject].error = error;
  return Outcome::kFailed;
}

}  // namespace trailgate::verify
