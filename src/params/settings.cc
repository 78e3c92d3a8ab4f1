#include "params/settings.h"

namespace trailgate {

TableSelection SelectionOf(const GroupSettings& settings) {
  TableSelection selection{.exclusions = settings.exclusions};
  for (const TableRule& rule : settings.rules) {
    selection.entries.push_back({.pattern = rule.source, .columns = rule.key_columns});
  }
  return selection;
}

}  // namespace trailgate
