#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "db/catalog.h"
#include "db/table_load.h"
#include "model/ddl.h"
#include "params/rules.h"

// What a change of a source table's columns and keys comes to on one of its targets.
namespace trailgate {

// In bytes: the shortest limit of any engine.
inline constexpr std::size_t kLongestPortableName = 63;

// A source table's way to one target table, as a schema change sees it.
struct DdlFlow {
  enum class Role : std::uint8_t {
    // It has this source's rows alone, and follows every change.
    kMirror,
    // It has rows that this source has not, so it gains columns and loses nothing.
    kKeeper,
    // The same, with a row for each change.
    kHistory,
  };

  const TableRule* rule = nullptr;
  TablePair pair;
  Role role = Role::kMirror;

  // It has just the columns of its source.
  [[nodiscard]] bool IsPlain() const { return role == Role::kMirror && !rule->column_map; }
};

// Whether `wide` takes every value of `narrow`, as far as their limits tell.
[[nodiscard]] bool HoldsAllOf(const ColumnType& wide, const ColumnType& narrow);

// Whether a table with the source's columns has all those that the statement fills.
[[nodiscard]] bool CanBeMade(const DdlFlow& flow);

// For a flow that is not plain: those of `ddl`'s changes that concern its target, which is
// `present`. Throws kNotSupported for one that it cannot follow.
[[nodiscard]] std::vector<SchemaChange> FitChanges(const Ddl& ddl, const DdlFlow& flow,
                                                   const TargetTable& present, Csn csn);

// The changes that make the history table of the table that `ddl` creates.
[[nodiscard]] std::vector<SchemaChange> HistoryCreation(const Ddl& ddl, const TableRule& map);

// The name under which a table or column is kept when another needs its own at that transaction.
[[nodiscard]] std::string NameSetAside(const std::string& name, Csn csn);

}  // namespace trailgate
