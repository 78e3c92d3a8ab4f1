#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "mapping/mapper.h"

// A source that does not log what its foreign keys do leaves Replicat to work it out. The rows that
// a key changed are those that point at the parent in a mirror of the child table.
namespace trailgate {

struct CascadeMirror {
  // The child table, as far as the mirror shows it.
  std::shared_ptr<const TableSchema> schema;
  std::shared_ptr<const TargetTable> table;
  // For each column of `schema`, the one of `table` that holds it.
  std::vector<std::size_t> columns;
  // As in CutOffs: of the mirror, and the least of those that depend on it.
  Csn cut_off = 0;
  Csn least_cut_off = 0;
  // The target that has the latter.
  TableName dependent;
};

// Empty if no MAP wants what `cascade` changes. `known` lists it, and all that it sets off. Throws
// if the child has no mirror. One whose changes are all passed over has no schema and no table.
[[nodiscard]] std::optional<CascadeMirror> FindMirror(Mapper& mapper, const TableSchema& known,
                                                      const UnloggedCascade& cascade);

// Throws if a group takes `child`, but not the changes that set its cascades off.
void CheckParentsAreCaptured(const GroupSettings& settings, const TableSchema& child);

}  // namespace trailgate
