#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "apply/drift_advisor.h"
#include "mapping/drift_findings.h"
#include "model/table_notice.h"
#include "model/value.h"

namespace trailgate {

// What Replicat does for one target before it goes on with a changed table. With none of these set,
// it just goes on.
struct DriftRuling {
  std::optional<Objection> stop;
  // The operator may overrule that.
  bool may_be_accepted = false;
  bool loads_again = false;
  std::vector<SchemaChange> additions;
};

struct DriftCase {
  const GroupSettings& settings;
  const DdlFlow& flow;
  const Drift& drift;
  // The target holds nothing that a load would not bring back.
  bool may_empty = false;
  // The operator has said that the target is right.
  bool is_accepted = false;
  // An earlier description shows that the new columns are new.
  bool has_precedent = true;
  // As in RowQuestion.
  bool has_published = false;
  std::uint64_t transaction_id = 0;
  // Null if a row has shown the change.
  const TableNotice* notice = nullptr;
  // As in KnownTable.
  std::span<const TableSign> steps;
  // Reads all rows of the target, for what they hold in the column with that index.
  std::function<OldRows(std::size_t)> read_column;
};

// Takes one more row into `rows`, which starts as kNone.
void AddOldRow(const Value& value, OldRows& rows);

// Whether ADDNEWCOLUMNS applies to it.
[[nodiscard]] bool GainsNewColumns(const GroupSettings& settings, const DdlFlow& flow);

// The change that gives `target` these columns, whose native types are in `dialect` if that is set.
[[nodiscard]] Ddl ColumnAdditions(const TableName& target, std::vector<SchemaChange> additions,
                                  Dialect dialect);

[[nodiscard]] DriftRuling JudgeDrift(const DriftCase& facts, DriftAdvisor& advisor);

}  // namespace trailgate
