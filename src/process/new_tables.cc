#include "process/new_tables.h"

#include <fmt/core.h>

#include <algorithm>

#include "process/output_trails.h"

namespace trailgate {
namespace {

bool SamePatterns(const std::vector<TablePattern>& left, const std::vector<TablePattern>& right) {
  return std::ranges::equal(left, right, [](const TablePattern& one, const TablePattern& other) {
    return one.schema == other.schema && one.table == other.table;
  });
}

}  // namespace

void ReportNewTables(RunningGroup& running, const SourcePosition& start,
                     const std::function<std::vector<ListedTable>()>& list_tables, Log& log) {
  Group group = running.group;
  const TableSelection selection = SelectionOf(running.settings);
  group.captured.clear();
  for (const TableSelection::Entry& entry : selection.entries) {
    group.captured.push_back(entry.pattern);
  }
  group.excluded = selection.exclusions.patterns;
  if (SamePatterns(group.captured, running.group.captured) &&
      SamePatterns(group.excluded, running.group.excluded)) {
    return;
  }
  TableSelection earlier{
      .exclusions = {running.group.excluded, selection.exclusions.spare_named_tables}};
  for (const TablePattern& pattern : running.group.captured) {
    earlier.entries.push_back({pattern});
  }
  const bool has_run = start != BeginningOf(group);
  for (const ListedTable& table : has_run ? list_tables() : std::vector<ListedTable>()) {
    if (selection.Find(table) != nullptr && earlier.Find(table) == nullptr) {
      log.Warning(fmt::format(
          "Table {0} is new to this Extract, and is captured only after CSN {1}. Unless its "
          "earlier rows are being loaded, run RELOAD TABLE {0} for each Replicat.",
          ToString(table.name), start.csn));
    }
  }
  SaveGroup(group);
  running.group.captured = std::move(group.captured);
  running.group.excluded = std::move(group.excluded);
}

}  // namespace trailgate
