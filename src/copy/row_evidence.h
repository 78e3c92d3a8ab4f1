#pragma once

#include "apply/drift_advisor.h"
#include "db/address.h"

// What the rows themselves say of a target whose source has changed.
namespace trailgate {

// `source` is null if it cannot be asked. A side that cannot be read makes the answer unknown.
[[nodiscard]] RowEvidence CompareOldRows(const RowQuestion& question, const DatabaseAddress* source,
                                         const DatabaseAddress& target);

// True too if the table cannot be read.
[[nodiscard]] bool SourceMayHaveRows(const DatabaseAddress& source, const TableSchema& table,
                                     const WrittenBy& writer = {});

// Whether two of its first million rows have the same texts, and no NULL, in all of these columns.
[[nodiscard]] bool HasDuplicates(const DatabaseAddress& source, const TableSchema& table,
                                 std::span<const std::string> columns);

// These two are as in DriftAdvisor.
[[nodiscard]] OldRows ReadOldRows(const DatabaseAddress& target, const TableName& table,
                                  const TargetColumn& column);
[[nodiscard]] bool MayHoldLabel(const DatabaseAddress& target, const TableName& table,
                                const TargetColumn& column, std::string_view label);

}  // namespace trailgate
