#pragma once

#include <optional>
#include <vector>

#include "admin/sync/new_groups.h"
#include "admin/sync/request.h"
#include "copy/table_flow.h"
#include "model/table_definition.h"

namespace trailgate {

// What a sync would do, and all that stands in its way. Making it changes nothing.
struct Preflight {
  explicit Preflight(const SyncRequest& request);
  // The flows point into the feed.
  Preflight(const Preflight&) = delete;
  Preflight& operator=(const Preflight&) = delete;

  // The rest counts only if there are none.
  std::vector<Error> problems;

  NewGroups groups;
  Feed feed;
  // Those that are not left to the Replicat.
  std::vector<TableFlow> flows;
  // Set if a new Extract will capture no schema changes.
  std::optional<Error> why_no_ddl;
  // Only of tables that are yet to be made.
  std::vector<NotCarried> not_carried;
};

}  // namespace trailgate
