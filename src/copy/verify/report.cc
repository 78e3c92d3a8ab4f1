#include "copy/verify/report.h"

#include <algorithm>

namespace trailgate::verify {

Finding FindingOf(const TableReport& table) {
  if (table.error) {
    return Finding::kUnknown;
  }
  if (table.Differences() > 0 && !table.repaired) {
    return Finding::kDifferent;
  }
  if (table.in_flight + table.doubtful > 0) {
    return Finding::kUnknown;
  }
  return table.repaired ? Finding::kRepaired : Finding::kEqual;
}

Finding FindingOf(const ReplicatReport& replicat) {
  if (replicat.error) {
    return Finding::kUnknown;
  }
  Finding finding = Finding::kEqual;
  for (const TableReport& table : replicat.tables) {
    finding = std::max(finding, FindingOf(table));
  }
  return finding;
}

}  // namespace trailgate::verify
