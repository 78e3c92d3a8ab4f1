// What CaptureRouter does at a schema change.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "mapping/ddl_events.h"
#include "mapping/ddl_rules.h"
#include "process/capture_router.h"

namespace trailgate {

void CaptureRouter::Route(const DdlRecord& record) {
  const Ddl& ddl = *record.ddl;
  if (IsExcluded(ddl.user) || std::ranges::none_of(outlets_, &TrailOutlet::Wants)) {
    return;
  }
  const GroupSettings& settings = parts_.settings;
  const DdlCapture capture(settings, ddl);
  const DdlSubject subject{ddl, capture.IsMapped(), ddl.table, ddl.new_name};
  const bool is_taken = is_pump_ && !FiltersDdl(settings)
                            ? capture.IsMapped() || IsOfUncapturedTable(ddl)
                            : TakesDdl(settings, subject);
  SilentLog silent;
  std::vector<DdlCapture::Output> outputs = capture.Outputs(is_taken ? log_ : silent);
  std::erase_if(outputs, [&](const auto& output) { return !outlets_[output.trail].Wants(); });

  StartChange();
  const SourceChange change{.place = ContextOfDdl(ddl, parts_.mapping.Tracker().Place())};
  const bool goes_on = ActOnDdl(ActionsForDdl(settings, subject), outputs, change) && is_taken;
  if (goes_on) {
    for (const DdlCapture::Output& output : outputs) {
      outlets_[output.trail].Append(DdlRecord{&output.ddl});
      ++CountsOf(output, ddl).schema_changes;
      parts_.mapping.Tracker().NoteOutput(1);
    }
  }
  if (ReportsDdl(settings)) {
    log_.Info(fmt::format("DDL at CSN {} is {} for {}{}: {}", change.place.transaction.csn,
                          goes_on && !outputs.empty() ? "captured" : "left out",
                          capture.IsMapped() ? "" : "unmapped ", ToString(ddl.table.name),
                          OnOneLine(ddl.statement)));
  }
  FinishChange(change);
}

bool CaptureRouter::ActOnDdl(std::span<const EventActions* const> fired,
                             std::span<const DdlCapture::Output> outputs,
                             const SourceChange& change) {
  bool goes_on = true;
  for (const EventActions* const actions : fired) {
    Perform(FireForDdl(*actions, parts_.settings, parts_.mapping.Tracker().Process(), change.place),
            change);
    for (const DdlCapture::Output& output : outputs) {
      ActOnTrail(output.trail, *actions);
      if (goes_on && actions->skip == EventActions::Skip::kRecord) {
        FlowCounts& counts = CountsOf(output, *change.place.ddl);
        ++(actions->discard ? counts.discards : counts.ignores);
      }
    }
    goes_on = goes_on && !StopsChange(*actions);
  }
  return goes_on;
}

FlowCounts& CaptureRouter::CountsOf(const DdlCapture::Output& output, const Ddl& source) {
  const bool arrives = output.ddl.from_uncaptured && !IsOfUncapturedTable(output.ddl);
  const auto name_of = [&](const Ddl& ddl) {
    return arrives && ddl.new_name ? ddl.new_name->name : ddl.table.name;
  };
  return open_counts_[output.trail].Of(parts_.monitor.Register(
      {name_of(source), name_of(output.ddl), outlets_[output.trail].Name()}));
}

}  // namespace trailgate
