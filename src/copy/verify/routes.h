#pragma once

#include <deque>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "copy/capture_mapping.h"
#include "copy/verify/replicat_mapping.h"
#include "copy/verify/subject.h"

namespace trailgate::verify {

// What the statements on the way have done to a column.
struct Lineage {
  // What, besides the row, its value depends on, such as "@DATENOW". Empty if nothing.
  std::string unsteady;
  bool computed = false;
};

// One way by which a source table's rows reach a target table.
struct Route {
  // The statements of the Extract, the pumps and the Replicat.
  std::vector<const TableMap*> maps;
  // For each column of the last one's layout.
  std::vector<Lineage> columns;
  // Statements beside those, whose events drop some changes.
  std::vector<const TableRule*> skipping;
  // A filter reads a column that depends on this.
  std::string unsteady_filter;

  [[nodiscard]] const TableMap& Last() const { return *maps.back(); }
};

// Follows tables through a feed's statements. It prepares their calls, and runs none.
class RouteFinder {
 public:
  // All must outlive it, and it must outlive its routes.
  RouteFinder(const Feed& feed, const DatabaseFacts& source, Target& target, Log& log);

  [[nodiscard]] std::vector<Route> Find(const TableFlow& flow);

 private:
  const Feed& feed_;
  std::deque<CaptureMapping> upstream_;
  ReplicatMapping replicat_;
};

}  // namespace trailgate::verify
