#include "params/settings.h"

#include "params/ddl_settings.h"

namespace trailgate {

TableSelection SelectionOf(const GroupSettings& settings) {
  TableSelection selection{.exclusions = settings.exclusions};
  selection.ddl = settings.kind == GroupKind::kExtract && !settings.load.task &&
                  settings.ddl != nullptr && !settings.ddl->filter.empty();
  for (const TableRule& rule : settings.rules) {
    const Toggles& toggles = rule.toggles;
    selection.entries.push_back({
        .pattern = rule.source,
        .columns = rule.key_columns,
        .whole_rows_if_new =
            toggles.get_update_befores || toggles.whole_updates || toggles.whole_deletes,
    });
  }
  return selection;
}

const DatabaseAddress& RequireDatabase(const GroupSettings& settings) {
  if (settings.no_database) {
    throw Error(*settings.no_database);
  }
  return settings.database;
}

}  // namespace trailgate
