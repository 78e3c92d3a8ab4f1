#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "db/write_plan.h"
#include "model/ddl.h"
#include "params/ddl_settings.h"
#include "params/settings.h"

// What the DDL, DDLERROR, DDLSUBST and DDLOPTIONS parameters say about a schema change.
namespace trailgate {

struct DdlSubject {
  const Ddl& ddl;
  // A TABLE or MAP takes its table, under the old name or the new.
  bool is_mapped = true;
  // What OBJNAME tests: in a Replicat, the target.
  ListedTable table;
  // Of a rename. OBJNAME tests it too.
  std::optional<ListedTable> new_name;
};

// Without a DDL parameter, an Extract takes none, and a Replicat all that is mapped.
[[nodiscard]] bool TakesDdl(const GroupSettings& settings, const DdlSubject& subject);

// The actions of the clauses that decide on it: each INCLUDE that matches, or, if it is excluded
// all the same, each EXCLUDE that does.
[[nodiscard]] std::vector<const EventActions*> ActionsForDdl(const GroupSettings& settings,
                                                             const DdlSubject& subject);

// Those of all clauses.
[[nodiscard]] std::vector<const EventActions*> ActionsForDdl(const GroupSettings& settings);

// Whether the file has the DDL parameter.
[[nodiscard]] bool FiltersDdl(const GroupSettings& settings);

void SubstituteDdl(const GroupSettings& settings, const DdlSubject& subject, std::string& sql);

// DDLOPTIONS REPORT.
[[nodiscard]] bool ReportsDdl(const GroupSettings& settings);

struct DdlResponse {
  using Action = DdlErrorRule::Action;

  // Taken once the retries have failed.
  Action action = Action::kAbend;
  std::uint32_t retries = 0;
  std::chrono::seconds retry_delay{0};
};

[[nodiscard]] DdlResponse RespondToDdl(const GroupSettings& settings, const DdlSubject& subject,
                                       const Refusal& refusal);

}  // namespace trailgate
