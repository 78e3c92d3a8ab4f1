#pragma once

#include <memory>
#include <vector>

#include "mapping/conversion.h"
#include "mapping/mapped_row.h"
#include "params/settings.h"

namespace trailgate {

// Where one column of a layout comes from.
struct ColumnSource {
  // Index into the source's columns.
  std::size_t index = 0;
  Conversion conversion;
};

struct Pairing {
  RowLayout layout;
  // One for each column of the layout.
  std::vector<ColumnSource> sources;
};

// Pairs columns by name and chooses the key. Throws if a column's values would be lost.
[[nodiscard]] Pairing PairColumns(const TableRule& rule, const TableSchema& source,
                                  std::shared_ptr<const TargetTable> target);

}  // namespace trailgate
