#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "model/record.h"
#include "model/table_notice.h"
#include "process/running_group.h"

namespace trailgate {

// The tables that an Extract or a pump takes, and that its earlier runs left out. Their changes so
// far are not read again, so each that has rows gets a notice among the records.
//
// That stands before the table's first change, or else where the input ended at the start. The
// group's patterns are recorded only once the trails have them all, so a crash loses none.
class NewTables {
 public:
  struct Found {
    // All that the input has now.
    std::vector<std::shared_ptr<const TableSchema>> tables;
    std::function<bool(const TableSchema&)> may_have_rows;
    // The id of the input's last transaction, and where it ends. 0 if that is not known.
    std::uint64_t last_transaction_id = 0;
    Csn end = 0;
  };

  // `running` must outlive it.
  explicit NewTables(RunningGroup& running) : running_(running) {}

  // Calls `find` only if the group's patterns have changed since it last ran.
  void Start(const SourcePosition& start, const std::function<Found()>& find, Log& log);

  // Must be given every batch.
  void Insert(RecordBatch& batch);

  void Acknowledge(Csn durable);

 private:
  void Meet(const Record& change, std::vector<Record>& records, Storage& storage);
  void Tell(TableNotice notice, std::vector<Record>& records, Storage& storage);
  void TellOfAll(std::vector<Record>& records, Storage& storage);
  [[nodiscard]] bool MayTellOfAll(Csn csn) const;
  void SavePatterns();

  RunningGroup& running_;
  std::map<TableName, TableNotice> untold_;
  Csn end_ = 0;
  // The last transaction or heartbeat.
  BeginRecord reached_;
  bool is_unsaved_ = false;
  Csn last_told_ = 0;
};

}  // namespace trailgate
