#pragma once

#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "connectors/mysql/capture/later_definitions.h"
#include "model/record.h"

namespace trailgate::mysql {

// Unless a session's binlog_row_image is FULL, an insert is logged without the columns that took
// their defaults. A target's defaults may be others, so the source's are put in.
class UnloggedDefaults {
 public:
  explicit UnloggedDefaults(Connection& connection) : connection_(connection), later_(connection) {}

  // `decoded` came of one event, in the transaction that ends at `place`. Throws if a default can
  // no longer be known. New values are placed in `storage`.
  void Fill(std::span<Record> decoded, const binlog::LogPlace& place, Storage& storage);

  // Forgets the defaults whenever the source's definitions are of another generation.
  void KeepTo(std::size_t generation) {
    if (generation != known_.generation) {
      known_ = {generation};
    }
  }

 private:
  struct Known {
    std::size_t generation = 0;
    // By table and column.
    std::map<std::pair<const TableSchema*, std::size_t>, Value> values;
    Storage storage;
  };

  [[nodiscard]] const TableSchema* Lacking(const TableSchema& table,
                                           const std::vector<std::size_t>& generated);
  void Learn(const RowRecord& row, const binlog::LogPlace& place);

  Connection& connection_;
  LaterDefinitions later_;
  Known known_;
  std::map<std::pair<const TableSchema*, std::vector<std::size_t>>, std::shared_ptr<TableSchema>>
      variants_;
};

}  // namespace trailgate::mysql
