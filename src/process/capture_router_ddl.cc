// What CaptureRouter does at a schema change.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "mapping/ddl_events.h"
#include "mapping/ddl_rules.h"
#include "mapping/table_signs.h"
#include "process/capture_router.h"

namespace trailgate {
namespace {

// A statement may not fit a table that has no row to map, as amid a migration.
std::vector<DdlCapture::Output> BareNotices(const TableNotice& notice,
                                            const GroupSettings& settings) {
  std::vector<DdlCapture::Output> outputs;
  if (ChangesOfSigns(notice.signs, *notice.table).empty()) {
    return outputs;
  }
  SilentLog silent;
  for (const Route& route : CaptureRoutes(settings, notice.table->table, silent)) {
    const auto table = std::make_shared<TableSchema>();
    table->table = ListedInTrail(notice.table->table, route.target);
    if (!route.only_events) {
      outputs.push_back({route.rule->trail, NoticeAsDdl({table, {{TableSign::Kind::kRewritten}}})});
    }
  }
  return outputs;
}

std::vector<DdlCapture::Output> MappedNotices(const TableNotice& notice,
                                              const GroupSettings& settings,
                                              CaptureRules& rules) try {
  std::vector<DdlCapture::Output> outputs;
  for (const CaptureRules::Output& output : rules.OutputsFor(*notice.table)) {
    TableNotice written = notice;
    written.table = output.written;
    written.signs = NarrowSigns(notice.signs, settings, output.map.Rule());
    if (written.table != nullptr && written.signs.empty() == notice.signs.empty()) {
      outputs.push_back({output.map.Rule().trail, NoticeAsDdl(std::move(written))});
    }
  }
  return outputs;
} catch (const Error& error) {
  if (error.IsInterruption()) {
    throw;
  }
  return BareNotices(notice, settings);
}

}  // namespace

void CaptureRouter::Route(const DdlRecord& record) {
  const Ddl& ddl = *record.ddl;
  if (ddl.notice != nullptr) {
    for (const DdlCapture::Output& output :
         MappedNotices(*ddl.notice, parts_.settings, parts_.mapping.Rules())) {
      outlets_[output.trail].AppendNotice(output.ddl);
    }
    return;
  }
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
