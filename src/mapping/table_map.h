#pragma once

#include <vector>

#include "base/storage.h"
#include "mapping/mapped_row.h"
#include "mapping/pairing.h"
#include "params/settings.h"

namespace trailgate {

// One MAP, applied to one version of one source table.
class TableMap {
 public:
  // `rule`, `source` and `layout` must outlive it.
  TableMap(const TableRule& rule, const TableSchema& source, const RowLayout& layout,
           std::vector<ColumnSource> sources);

  [[nodiscard]] const TableRule& Rule() const { return *rule_; }
  [[nodiscard]] const RowLayout& Layout() const { return *layout_; }

  // The images are valid until the next call; their text lies in the row's storage or `storage`.
  [[nodiscard]] MappedRow Map(const RowRecord& row, Storage& storage);

 private:
  void MapImage(std::span<const Value> image, std::vector<Value>& mapped, Storage& storage) const;
  void CheckOldKey(std::span<const Value> before) const;

  const TableRule* rule_;
  const TableSchema* source_;
  const RowLayout* layout_;
  std::vector<ColumnSource> sources_;
  std::vector<Value> before_;
  std::vector<Value> after_;
};

}  // namespace trailgate
