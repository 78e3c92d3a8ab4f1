#include "apply/ddl_router.h"

#include <fmt/core.h>

#include <algorithm>

#include "apply/verdict.h"
#include "base/stop.h"
#include "home/unbooked_change.h"
#include "mapping/ddl_events.h"

namespace trailgate {
namespace {

constexpr std::string_view kNotTranslatable = "0A000";
constexpr std::string_view kTableExists = "42P07";
// A step may clear a name before it makes its change.
constexpr std::uint32_t kPlacesInStep = 2;

Error DdlFailure(const Ddl& ddl, const DdlStep& step, const Refusal& refusal, Csn csn) {
  const std::string choices = fmt::format(
      "alter {} by hand and pass over the statement with DDLERROR {} IGNORE; or leave such "
      "statements out with DDL INCLUDE MAPPED EXCLUDE OBJNAME {}",
      ToString(step.pair.target),
      refusal.sql_state.empty() ? "DEFAULT" : "'" + refusal.sql_state + "'",
      ToString(step.pair.target));
  return {ErrorCode::kRowRefused,
          fmt::format("{} cannot follow the schema change at CSN {}: {}. The statement: {}",
                      ToString(step.pair.target), csn, refusal.message, ddl.statement),
          refusal.remedy.empty() ? choices : fmt::format("{}; or {}", refusal.remedy, choices)};
}

// The change has been made there already. A copy of a disk has its tables' names too, so a MAP
// onto the same name needs proof.
void SpareSource(const Ddl& ddl, bool is_mapped, WritesToSource writes_to_source, DdlStep& step) {
  const bool is_same_database = is_mapped ? writes_to_source == WritesToSource::kYes
                                          : writes_to_source != WritesToSource::kNo;
  if (!is_same_database) {
    return;
  }
  const bool has_new_name = step.pair.source != ddl.table.name;
  if (step.pair.target == (has_new_name ? ddl.made_at.new_name : ddl.made_at.table)) {
    step = {
        .pair = step.pair,
        .warning = fmt::format("{} is the table in which this was done, so it is left alone: {}",
                               ToString(step.pair.target), ddl.statement)};
  } else if (step.change && ddl.object_type == "TYPE") {
    // A type keeps its name, so the copy shares it with its source.
    step.change->native.clear();
    step.change->changes.clear();
  }
}

}  // namespace

void DdlRouter::Route(const Ddl& ddl, const ChangeContext& place, WritesToSource writes_to_source) {
  const Csn csn = place.transaction.csn;
  BackgroundWriter& writer = parts_.batch.Writer();
  const DdlPlanner planner(
      {parts_.settings, parts_.mapper, writer, writer.Connection().Schemas(), parts_.book}, ddl,
      csn, place.trail_position);
  if (planner.MeetsLoad()) {
    if (!parts_.book.TryToLock()) {
      throw Verdict({Verdict::Kind::kAwaitLoad, csn});
    }
    parts_.book.ReadAgain(writer.Connection());
  }
  std::vector<DdlStep> steps =
      planner.IsMapped() ? planner.Plan() : std::vector{planner.PlanUnmapped()};
  std::erase_if(steps,
                [&](const DdlStep& step) { return !parts_.paths.Passes(ddl, step.pair.target); });
  for (DdlStep& step : steps) {
    SpareSource(ddl, planner.IsMapped(), writes_to_source, step);
  }
  const auto keeps_books = [](const DdlStep& step) {
    return !step.saved.empty() || !step.ended.empty();
  };
  if (writer.Connection().Schemas().Commits() && std::ranges::any_of(steps, keeps_books)) {
    NoteUnbookedChange(parts_.key.group_name, csn);
  }
  std::vector<const DdlStep*> taken;
  for (std::uint32_t number = 0; number < steps.size(); ++number) {
    const DdlStep& step = steps[number];
    const DdlSubject subject{ddl, planner.IsMapped(), parts_.mapper.Listed(step.pair.target),
                             step.change ? step.change->new_name : std::nullopt};
    if (TakesDdl(parts_.settings, subject)) {
      if (Perform(step, subject, place, number)) {
        taken.push_back(&step);
      }
    } else if (ReportsDdl(parts_.settings)) {
      parts_.log.Info(fmt::format("DDL at CSN {} is left out for {}: {}", csn,
                                  ToString(step.pair.target), ddl.statement));
    }
  }
  // Only now, or a later step might commit an earlier one's records, and a crash lead to other
  // steps.
  for (const DdlStep* const step : taken) {
    Record(*step, csn);
  }
  parts_.mapper.SetCutOffs(parts_.book.Cuts());
}

void DdlRouter::Discard(const Ddl& ddl, const ChangeContext& place, std::string_view why) {
  parts_.batch.Discards().Add(DiscardEntry(fmt::format("Discarded ({})", why),
                                           {.place = ContextOfDdl(ddl, place)}, nullptr, ""));
}

bool DdlRouter::Perform(const DdlStep& step, const DdlSubject& subject, const ChangeContext& place,
                        std::uint32_t number) {
  const Csn csn = place.transaction.csn;
  const SchemaWriter::Place first{csn, place.ordinal, number * kPlacesInStep};
  std::optional<Refusal> refusal = Try(step, subject, first);
  DdlResponse response;
  for (std::uint32_t retries = 0; refusal; ++retries) {
    response = RespondToDdl(parts_.settings, subject, *refusal);
    if (retries >= response.retries) {
      break;
    }
    parts_.monitor.Doing(Activity::kWaiting, "a retry of a schema change: " + refusal->message);
    Sleep(response.retry_delay);
    refusal = Try(step, subject, first);
  }
  if (refusal) {
    const Error failure = DdlFailure(subject.ddl, step, *refusal, csn);
    if (response.action == DdlResponse::Action::kAbend) {
      if (step.may_leave_to_loader && refusal->sql_state == kTableExists) {
        return false;
      }
      throw Verdict(ChangeFailure(failure), {Verdict::Kind::kAbort, csn});
    }
    if (response.action == DdlResponse::Action::kDiscard) {
      Discard(subject.ddl, place, refusal->message);
    }
    parts_.log.Warning("Passed over under DDLERROR: " + failure.Cause());
    FlowCounts& counts = parts_.batch.Counts().Of(step.pair);
    ++(response.action == DdlResponse::Action::kDiscard ? counts.discards : counts.ignores);
  } else if (step.change || step.clearing) {
    ++parts_.batch.Counts().Of(step.pair).schema_changes;
  }
  return true;
}

// The user who passes over a change makes it by hand, so the loads follow it all the same.
void DdlRouter::Record(const DdlStep& step, Csn csn) {
  parts_.book.Write(parts_.batch.Writer().Connection(), step.ended, step.saved);
  if (!step.warning.empty()) {
    parts_.log.Warning(step.warning);
  }
  if (std::ranges::any_of(step.saved, &TableLoad::IsAwaited)) {
    parts_.log.Info(fmt::format("The schema change at CSN {} leaves {} to be loaded.", csn,
                                ToString(step.saved.front().pair.target)));
  }
}

std::optional<Refusal> DdlRouter::Try(const DdlStep& step, const DdlSubject& subject,
                                      const SchemaWriter::Place& first) {
  if (!step.why_not.empty()) {
    return Refusal{.message = step.why_not, .sql_state = std::string(kNotTranslatable)};
  }
  std::optional<Refusal> refusal;
  if (step.clearing) {
    refusal = Apply(*step.clearing, step, subject, first);
  }
  if (refusal || !step.change) {
    return refusal;
  }
  refusal = Apply(*step.change, step, subject, {first.csn, first.ordinal, first.step + 1});
  if (refusal && step.may_be_there) {
    parts_.log.Info(fmt::format("{} was made during the schema change at CSN {}: {}.",
                                ToString(step.pair.target), first.csn, refusal->message));
    return std::nullopt;
  }
  return refusal;
}

std::optional<Refusal> DdlRouter::Apply(const Ddl& change, const DdlStep& step,
                                        const DdlSubject& subject,
                                        const SchemaWriter::Place& place) {
  const auto edit = [&](std::string& sql) {
    SubstituteDdl(parts_.settings, subject, sql);
    if (ReportsDdl(parts_.settings)) {
      parts_.log.Info(fmt::format("DDL at CSN {} is run as: {}", place.csn, sql));
    }
  };
  const bool empties = step.empties && step.change && &change == &*step.change;
  return parts_.batch.Writer().Connection().Schemas().Apply(
      {change, parts_.key, place, empties, edit, parts_.log, step.pair.source});
}

}  // namespace trailgate
