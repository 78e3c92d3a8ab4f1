#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "mapping/ddl_fit.h"
#include "mapping/rule_scope.h"
#include "mapping/table_changes.h"

// Whether a target can go on as it is, after its source has changed with no DDL to say so.
namespace trailgate {

// What a MAP does with a table's columns.
struct ColumnUse {
  // For each source column that is used, the index of a target column that it goes into: its copy,
  // if any.
  std::map<std::string, std::size_t> partners;
  // The target's columns that are given a value.
  std::set<std::size_t> filled;
};

// Throws what binding the MAP would, except that a column may lack a partner.
[[nodiscard]] ColumnUse FindColumnUse(const RuleContext& context, TableRule rule,
                                      const TableSchema& source,
                                      std::shared_ptr<const TargetTable> target);

struct Drift {
  const TableRule& rule;
  const TableSchema& source;
  std::span<const TableChange> changes;
  const TargetTable& target;
  // Its columns when the earlier description was new. Their types may be blank.
  const std::vector<Column>& target_before;
  // As in KnownTable.
  std::span<const std::string> leftovers;
  ColumnUse use;
  bool keeps_history = false;
  // A TRUNCATE is about to empty the target.
  bool empties = false;
  // Rows with the earlier description are still to be written, so the target must not be altered
  // in a way that would give them another meaning.
  bool has_earlier_rows = false;
};

// Why the target would go wrong.
struct Objection {
  // Continues a sentence about the target, such as "keeps the old values".
  std::string why;
  // What to do to the target. Empty if nothing would show that it has been done.
  std::string alteration;
  // Loading it again, as it is, would mend it.
  bool load_mends = false;
  bool is_about_type = false;

  // What the rows of both sides must show for it to be dropped.
  enum class Proof : std::uint8_t {
    // Nothing that they show will do.
    kNone,
    // Any that a load would mend is dropped if all old rows are equal.
    kAllRows,
    // The values are likely to be equal, so some of the rows will do.
    kSomeRows,
    // The target has been altered too, and is trusted unless they show a difference.
    kNoDifference,
  };
  Proof proof = Proof::kAllRows;

  [[nodiscard]] bool RowsMaySettle() const {
    return proof == Proof::kAllRows ? load_mends : proof != Proof::kNone;
  }
};

struct DriftFindings {
  std::vector<Objection> objections;
  // The changes that bring a column for which the target has none.
  std::vector<TableChange> unpaired;
  // New columns that the target has been given too, whose old rows may hold other values.
  std::vector<Column> paired;
  // New columns whose partners may be left over, each with the objection if those have other
  // values.
  std::vector<std::pair<Column, Objection>> revived;
  // Renamed labels, each with the objection if the target has rows with the old one.
  std::vector<std::pair<TableChange, Objection>> relabelled;
};

// The target's columns that the source has dropped, now or `earlier`, and not brought back.
[[nodiscard]] std::vector<std::string> FindLeftovers(std::vector<std::string> earlier,
                                                     std::span<const TableChange> changes,
                                                     const TableSchema& source,
                                                     const TargetTable& target);

// Messages have each table's present columns, but do not show that its old rows have changed.
void KeepThoseThatMakeNoMessage(const TableSchema& before, std::vector<TableChange>& changes);

[[nodiscard]] DriftFindings ExamineDrift(const Drift& drift);

}  // namespace trailgate
