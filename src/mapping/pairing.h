#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "mapping/conversion.h"
#include "mapping/mapped_row.h"
#include "mapping/rule_scope.h"

namespace trailgate {

// Where one column of a layout comes from.
struct ColumnSource {
  // Null if it is a copy of its one input.
  std::unique_ptr<CompiledExpression> expression;
  // Indexes into the source's columns.
  std::vector<std::size_t> inputs;
  ColumnType type;
  Conversion conversion;
  // Updates and deletes carry all that its old value is made from.
  bool old_value_known = false;
  // The expression as it stands in the COLMAP.
  const Expression* written = nullptr;
  // Copied, constant, or computed from the row alone, so that it can help to find the row.
  bool is_repeatable = true;
  bool tests_absence = false;
};

struct Pairing {
  RowLayout layout;
  // One for each column of the layout.
  std::vector<ColumnSource> sources;
  // Source columns that a COLMAP leaves out.
  std::vector<std::size_t> dropped;
};

// The source's columns that COLS or COLSEXCEPT keep. Throws if they drop part of the key.
[[nodiscard]] std::vector<std::size_t> KeptColumns(const TableRule& rule,
                                                   const TableSchema& source);

// Gives each target column its source, by COLMAP, COLMATCH and name, and chooses the key. Throws
// if a column's values would be lost without a COLMAP to say so.
[[nodiscard]] Pairing PairColumns(RuleScope& scope, std::shared_ptr<const TargetTable> target);

}  // namespace trailgate
