#include "apply/run_mark.h"

namespace trailgate {
namespace {

std::string TextWithTables(Journey journey, const TableName& table) {
  for (Journey::Stop& stop : journey.stops) {
    stop.table = table;
  }
  // It is each table's own, so that tables with different rules can share a run.
  journey.stance.clear();
  return ToText(journey);
}

std::string TextOfMerge(Journey journey) {
  for (Journey::Stop& stop : journey.stops) {
    stop.table.name = kAnyTable;
  }
  return ToText(journey);
}

}  // namespace

void DescribeJourney(const Journey& journey, Transit& transit) {
  transit.of_run = TextWithTables(journey, {});
  transit.of_table = ToText(journey);
  transit.of_merge = TextOfMerge(journey);
  transit.is_usual = transit.of_table == TextWithTables(journey, transit.target);
}

bool RunMark::Admits(const Transit& transit) const {
  if (Has(transit) || tables_.empty()) {
    return true;
  }
  const auto known = tables_.find(transit.target);
  return transit.of_run == usual_ &&
         (known == tables_.end() || known->second.merged == transit.of_merge);
}

void RunMark::Add(Transit& transit) {
  if (Has(transit)) {
    return;
  }
  transit.run = run_;
  usual_ = transit.of_run;
  text_.clear();
  Entry& entry =
      tables_
          .try_emplace(transit.target, Entry{transit.of_table, transit.of_merge, transit.is_usual})
          .first->second;
  if (entry.journey != transit.of_table) {
    entry = {transit.of_merge, transit.of_merge, false};
  }
}

const std::string& RunMark::Text() {
  if (text_.empty()) {
    text_ = usual_;
    for (const auto& [table, entry] : tables_) {
      text_ += entry.is_usual ? "" : ExceptionInMark(table, entry.journey);
    }
  }
  return text_;
}

void RunMark::StartNext() {
  ++run_;
  usual_.clear();
  tables_.clear();
  text_.clear();
}

}  // namespace trailgate
