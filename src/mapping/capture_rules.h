#pragma once

#include <memory>
#include <unordered_map>

#include "model/record.h"
#include "params/settings.h"

namespace trailgate {

// An Extract's TABLE statements at run time, for the tables that its source has selected.
class CaptureRules {
 public:
  explicit CaptureRules(const GroupSettings& settings);

  // Applies KEYCOLS and IGNORETRUNCATES to the batch, in place.
  void Apply(RecordBatch& batch);

 private:
  struct Table {
    std::shared_ptr<const TableSchema> captured;
    std::shared_ptr<const TableSchema> written;
    bool ignores_truncates = false;
  };

  [[nodiscard]] const Table& Resolve(const TableSchema& schema);
  void Apply(TruncateRecord& truncate, Storage& storage);

  const GroupSettings& settings_;
  TableSelection selection_;
  std::unordered_map<const TableSchema*, Table> tables_;
};

}  // namespace trailgate
