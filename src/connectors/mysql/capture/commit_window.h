#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "connectors/mysql/binlog/log_position.h"
#include "connectors/mysql/capture/captured_tables.h"
#include "connectors/mysql/capture/view_reader.h"

namespace trailgate::mysql {

// The transactions that MySQL logged around the moment when a view was opened.
//
// MySQL cannot say where in the log a view stands. But it commits in the order of the log, so the
// view shows the first few of these, and no others. To find how many, rows that they changed are
// looked up in the view, and compared with their images in the log.
class CommitWindow {
 public:
  // `tables` selects every table.
  CommitWindow(Connection& control, CapturedTables& tables, const binlog::LogPosition& start)
      : control_(control), tables_(tables), decoder_(tables), positions_{start} {}

  // `is_early`: it was in the log before the view was opened. Returns false if it cannot be told
  // what the group changed, which makes the window useless.
  [[nodiscard]] bool Add(const binlog::EventGroup& group, const binlog::LogPosition& after,
                         bool is_early);

  // How many of them the view shows; empty unless that is certain. `is_settled`: all before the
  // first had committed when it was opened.
  [[nodiscard]] std::optional<std::size_t> Locate(ViewReader& view, bool is_settled) const;

  [[nodiscard]] const binlog::LogPosition& After(std::size_t count) const {
    return positions_[count];
  }

 private:
  // An image is empty where there is no such row.
  struct Witness {
    const TableSchema* table = nullptr;
    bool is_early = false;
    bool is_asked = false;
    // By the number of transactions from which on each holds.
    std::map<std::size_t, std::span<const Value>> images;
  };

  [[nodiscard]] bool CanWitness(const TableSchema& table);
  [[nodiscard]] bool IsReadable(const TableSchema& table);
  // Returns false if it cannot be told which row changed.
  [[nodiscard]] bool Note(const RowRecord& row, bool is_early);
  void NoteImages(const RowRecord& row, const std::string& condition, std::span<const Value> before,
                  std::span<const Value> after, bool is_early);

  Connection& control_;
  CapturedTables& tables_;
  binlog::ChangeDecoder decoder_;
  RecordBatch changes_;
  std::vector<binlog::LogPosition> positions_;
  // The transactions, counted from 1, that changed a table which the login can see.
  std::set<std::size_t> visible_;
  // By table, and the condition that finds the row.
  std::map<std::pair<TableName, std::string>, Witness> witnesses_;
  std::map<const TableSchema*, bool> readable_;
  std::size_t asked_of_last_ = 0;
};

}  // namespace trailgate::mysql
