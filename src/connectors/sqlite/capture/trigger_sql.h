#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/sqlite/capture/side_effects.h"
#include "connectors/sqlite/capture/source_table.h"

// The triggers that fill the change log. They run inside the application, so they call no function
// of ours, need no recent SQLite, and can break no constraint.
//
// REPLACE deletes the rows that are in its way without firing a trigger. So each BEFORE trigger
// copies the rows that share a unique key with the new one, its rivals, into trailgate_rival, and
// the AFTER trigger logs a delete for those that have gone. A rival that stays, as under IGNORE or
// an upsert, does no harm: its copy follows each later change of the row, until it is cleared away.
namespace trailgate::sqlite {

// In the order of their creation. The seal does nothing, and is on a table of ours: a trigger that
// is newer than its seal has been dropped and made again by someone else.
inline constexpr auto kTriggerRoles = std::to_array<std::string_view>(
    {"before_insert", "before_update", "before_delete", "insert", "update", "delete", "seal"});

[[nodiscard]] std::string TriggerName(std::int64_t shape, std::string_view role);

struct TriggerSet {
  // One CREATE TRIGGER for each role.
  std::vector<std::string> statements;
  // Parts of those. Triggers that lack one may have logged wrongly.
  std::vector<std::string> safeguards;
};

[[nodiscard]] TriggerSet TriggersFor(const SourceTable& table, std::int64_t shape,
                                     SideEffects::Returns returns);

// The start of a statement that adds entries with images of this many values.
[[nodiscard]] std::string InsertEntrySql(std::size_t width);

// Each column's quoted name after `prefix`.
[[nodiscard]] std::vector<std::string> ColumnsSql(const SourceTable& table,
                                                  std::string_view prefix);

// Brackets keep the expression shallow enough for SQLite, however many conditions there are.
[[nodiscard]] std::string JoinConditions(const std::vector<std::string>& conditions,
                                         std::string_view conjunction);

}  // namespace trailgate::sqlite
