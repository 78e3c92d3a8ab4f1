#pragma once

#include <span>
#include <vector>

#include "admin/sync/new_groups.h"
#include "copy/table_flow.h"
#include "home/cutover_record.h"

// The Extract and the Replicat that carry the target's changes back to the source.
namespace trailgate {

// With the first names of EXT2 and REP2, EXT3 and REP3, and so on that are free.
[[nodiscard]] NewGroups PlanReverse(const Feed& forward, std::span<const TableFlow> flows);

// Changes nothing.
[[nodiscard]] std::vector<Error> FindReverseProblems(const NewGroups& groups,
                                                     std::span<const TableFlow> flows);

// The two databases must be equal and still. Returns once a marker has passed through the groups.
void StartReverse(const NewGroups& groups, std::chrono::seconds patience, Log& log);

// Takes away whatever StartReverse() has made of the groups that `record` names.
void RemoveReverse(const Feed& forward, const CutoverRecord& record);

}  // namespace trailgate
