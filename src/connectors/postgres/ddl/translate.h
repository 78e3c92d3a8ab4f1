#pragma once

#include <functional>
#include <vector>

#include "connectors/postgres/ddl/schema_event.h"
#include "model/ddl.h"
#include "model/table_selection.h"

namespace trailgate::postgres {

struct TranslationContext {
  const TableSelection& selection;
  // Each table of the database, for a failure that cannot be pinned on one.
  std::function<std::vector<ListedTable>()> list_tables;
  // The log has yet to give the rows that the event's new table was made with.
  bool rows_follow = false;
};

// What the event did to each table, under the names that their rows travel by.
[[nodiscard]] std::vector<Ddl> TranslateEvent(const SchemaEvent& event,
                                              const TranslationContext& context);

}  // namespace trailgate::postgres
