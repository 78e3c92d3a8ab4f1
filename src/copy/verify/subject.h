#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "copy/table_flow.h"
#include "copy/verify/report.h"
#include "db/write_plan.h"
#include "mapping/value_likeness.h"

namespace trailgate::verify {

// Why a target may rightly differ from the mapping of its source's present rows. Each is a clause
// such as "IGNOREDELETES is in force", or empty.
struct Caveats {
  std::string may_lack_rows;
  std::string may_have_more_rows;
  std::string may_have_other_values;
  // It is meant to have more rows, so those are not judged at all.
  std::string has_more_rows;
  // Beyond the above: why it must not be written to.
  std::string no_repair;

  // Empty if it can be repaired. A repair takes the place of the changes that are in flight, so the
  // source's present rows must say all that those would have done.
  [[nodiscard]] std::string WhyNoRepair() const;
};

// The places of the columns that say when, and how, a history table's row came about.
struct HistoryColumns {
  std::size_t operation = 0;
  // A CSN, or else a commit time.
  std::size_t transaction = 0;
  std::optional<std::size_t> sequence;
  std::optional<std::size_t> image;
  // Each update leaves its old image too, and that is marked as such.
  bool has_old_images = false;
  bool is_filtered = false;
};

// Where each Replicat of a table takes one @RANGE of it, the filter also tells whose a target row
// is.
struct OwnRange {
  // Index into the Replicat's rules.
  std::size_t rule = 0;
  // For each column of the trail's table: the place of an unaltered copy, if there is one.
  std::vector<std::optional<std::size_t>> places;
};

// One target table, and how to compare it with all that one Replicat brings there. A row of either
// side has a value for each of `columns`, and a place is an index into those.
struct Subject {
  struct Column {
    WrittenColumn written;
    ValueLikeness likeness;
  };

  enum class KeyKind : std::uint8_t { kUnique, kDeclared, kWholeRow };

  std::vector<TableFlow> flows;
  // Set if it cannot be compared. Nothing below then counts.
  std::optional<Error> problem;

  std::shared_ptr<const TargetTable> table;
  // Those that are compared come first. A history or a repair needs more.
  std::vector<Column> columns;
  std::size_t compared = 0;
  std::vector<std::size_t> key;
  KeyKind key_kind = KeyKind::kWholeRow;
  std::vector<ComputedColumn> computed;
  std::vector<TableReport::LeftOut> left_out;

  // Not empty if the target is a copy with the same types: the source's column for each that is
  // compared.
  std::vector<trailgate::Column> copied_from;
  Caveats caveats;
  std::optional<HistoryColumns> history;
  std::optional<OwnRange> range;

  [[nodiscard]] const TableName& Name() const { return flows.front().target; }
  [[nodiscard]] bool IsLinked() const { return !problem && table->has_live_foreign_keys; }
  [[nodiscard]] std::vector<WrittenColumn> WrittenColumns() const {
    std::vector<WrittenColumn> written(columns.size());
    std::ranges::transform(columns, written.begin(), &Column::written);
    return written;
  }
  [[nodiscard]] const TargetColumn& ColumnAt(std::size_t place) const {
    return table->columns[columns[place].written.index];
  }
};

}  // namespace trailgate::verify
