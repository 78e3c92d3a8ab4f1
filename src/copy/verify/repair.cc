#include "copy/verify/repair.h"

#include <fmt/format.h>

#include <algorithm>

#include "apply/known_tables.h"
#include "connectors/open.h"
#include "copy/handover.h"
#include "copy/load_mark.h"
#include "copy/verify/mends.h"
#include "copy/verify/rounds.h"

namespace trailgate::verify {
namespace {

Error StillHeld(const Error& error, const std::string& tables, const Feed& feed) {
  const bool was_stopped = error.Code() == ErrorCode::kStopped;
  const std::string& replicat = feed.replicat.group.name;
  const std::string first = error.Remedy().empty() || was_stopped ? "" : error.Remedy() + "; ";
  return {was_stopped ? ErrorCode::kUnavailable : error.Code(),
          fmt::format("{}. {} may pass over the changes to {} until the repair is finished",
                      was_stopped ? "the repair was interrupted" : error.Cause(), replicat, tables),
          fmt::format("{}run trailgate verify {} --repair again, or RELOAD TABLE", first, replicat),
          error.Where()};
}

class Repairer {
 public:
  Repairer(const Feed& feed, const Plan& plan, Log& log)
      : plan_(plan), log_(log), handover_(feed, log), rounds_(plan) {
    for (const Subject& subject : plan.subjects) {
      flows_.insert(flows_.end(), subject.flows.begin(), subject.flows.end());
    }
    mark_.Require(flows_, handover_.Connection());
  }

  std::vector<TableReport> Run() {
    Hold();
    while (!rounds_.Done()) {
      RunRound();
    }
    handover_.Join(*OpenCaptureSetup(plan_.feed.source, log_));
    for (std::size_t subject = 0; subject < plan_.subjects.size(); ++subject) {
      std::optional<Error>& error = rounds_.Reports()[subject].error;
      if (error && !plan_.subjects[subject].problem) {
        error = StillHeld(*error, "this table", plan_.feed);
      }
    }
    return std::move(rounds_.Reports());
  }

 private:
  void Hold() {
    const TableLoads known = handover_.Loads();
    std::vector<TableLoad> loads;
    std::vector<KnownTable> described;
    for (const Subject& subject : plan_.subjects) {
      for (const TableFlow& flow : subject.flows) {
        const auto load = known.find(flow.Pair());
        if (load != known.end() && load->second.state != TableLoad::State::kJoined &&
            !load->second.is_repair) {
          throw Error(ErrorCode::kInUse,
                      fmt::format("a load of {} has begun meanwhile", ToString(flow.target)),
                      "finish that");
        }
        if (!subject.problem) {
          // A mirror that has no record counts as one that a schema change may empty.
          const TableLoad first{.pair = flow.Pair(), .may_empty = flow.IsSoleMirror()};
          // A load may still owe the table its foreign keys.
          loads.push_back(load == known.end() ? first : load->second);
          loads.back().is_repair = true;
          described.push_back(
              {flow.captured, OutlineOf(*handover_.Connection().DescribeTable(flow.target))});
        }
      }
    }
    handover_.Hold(std::move(loads));
    NoteLoadedTables(plan_.feed.replicat.group.name, described);
  }

  void RunRound() {
    Mends mends(plan_);
    std::unique_ptr<Views> views = Views::OfHeldTables(plan_, log_);
    const Csn snapshot = views->Source().At();
    std::vector<std::size_t> subjects = rounds_.Run(
        *views, [&](std::size_t subject, const Difference& wrong) { mends.Add(subject, wrong); });
    views.reset();

    KeepLinkedTogether(subjects);

    // One transaction, since foreign keys may tie the tables together.
    const std::unique_ptr<Target> writer = OpenTarget(plan_.feed.Target());
    mark_.Put(EndsOf(flows_), *writer);
    while (const std::optional<Mends::Failure> failure = mends.Write(subjects, *writer)) {
      writer->Rollback();
      rounds_.Reports()[failure->subject].error = failure->error;
      std::erase(subjects, failure->subject);
      KeepLinkedTogether(subjects);
    }
    for (const std::size_t subject : subjects) {
      for (const TableFlow& flow : plan_.subjects[subject].flows) {
        handover_.Loaded(flow.Pair(), snapshot, *writer);
      }
      rounds_.Reports()[subject].repaired = true;
    }
  }

  // Tables with foreign keys go back to the Replicat as of one snapshot, or all stay held.
  void KeepLinkedTogether(std::vector<std::size_t>& subjects) {
    const auto is_linked = [&](std::size_t subject) { return plan_.subjects[subject].IsLinked(); };
    if (std::ranges::count_if(subjects, is_linked) ==
        std::ranges::count_if(plan_.subjects, &Subject::IsLinked)) {
      return;
    }
    for (const std::size_t subject : subjects) {
      if (is_linked(subject)) {
        rounds_.Reports()[subject].error =
            Error(ErrorCode::kInUse, "another table with foreign keys could not be repaired");
      }
    }
    std::erase_if(subjects, is_linked);
  }

  const Plan& plan_;
  Log& log_;
  Handover handover_;
  Rounds rounds_;
  LoadMark mark_{plan_.feed, plan_.source.site};
  std::vector<TableFlow> flows_;
};

}  // namespace

std::vector<TableReport> Repair(const Feed& feed, const std::set<TableName>& targets, Log& log) {
  const auto is_chosen = [&](const TableFlow& flow) { return targets.contains(flow.target); };
  const Plan plan = MakePlan(feed, is_chosen, Purpose::kRepair, log);
  std::vector<std::string> names;
  names.reserve(targets.size());
  for (const TableName& target : targets) {
    names.push_back(ToString(target));
  }
  const std::string listed = fmt::to_string(fmt::join(names, ", "));
  Repairer repairer(feed, plan, log);
  log.Info(fmt::format("Repairing {}.", listed));
  try {
    return repairer.Run();
  } catch (const Error& error) {
    throw StillHeld(error, listed, feed);
  }
}

}  // namespace trailgate::verify
