#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "connectors/postgres/moved_tables.h"
#include "connectors/postgres/publication_watch.h"
#include "connectors/postgres/rewritten_tables.h"
#include "connectors/postgres/table_directory.h"
#include "model/record.h"

namespace trailgate::postgres {

[[nodiscard]] std::uint32_t LastEndedXid(Connection& connection);

// Finds the changes that the log does not show, and puts a notice of each among the records.
//
// The catalog names the transaction that made one, but not where that committed. So its notice goes
// before the first row that must be later, or else where the log ended when it was found.
class NoticeQueue {
 public:
  // The last look, and the notices that no trail is sure to have, are kept in `file`. Where the log
  // shows schema changes, only the publications are watched.
  NoticeQueue(Connection& connection, std::filesystem::path file, bool logs_ddl);

  // The trails have all up to there.
  void ResumeAfter(Csn csn);
  void Acknowledge(Csn csn);

  // Returns the tables whose values were rewritten. Finds the same again after a restart, until
  // Settle() is called.
  [[nodiscard]] std::set<Oid> Look(const TableDirectory& directory, const TableSelection& selection,
                                   const std::map<Oid, CaptureStart>& starts);
  void Settle();

  // The log describes a table before its first row after any ALTER TABLE.
  void NoteDescription(const TableName& table, Csn csn) { described_.emplace(csn, table); }

  // Between Look() and Settle(): the table had rows by the time that it was published.
  void NoteEarlierRows(const SourceTable& table, const Placement& placement,
                       const TableSelection& selection);

  // Whether a row may have a label that was renamed since the last look.
  [[nodiscard]] bool MayHaveNewLabels(const RecordBatch& batch);

  // Must be given every batch. `position` is its end, if that lies between transactions.
  void Insert(RecordBatch& batch, const std::optional<LogPosition>& position);

 private:
  struct Entry {
    TableNotice notice;
    std::uint32_t xid = 0;
    Lsn found_at = 0;
    // The transaction that it was put in, if any.
    Csn placed_at = 0;
  };

  void Enqueue(const SourceTable& root, const std::vector<UnloggedChange>& changes,
               TableSelection selection);
  [[nodiscard]] bool Precedes(const Entry& entry, const TableSchema& table) const;
  void AddBefore(const Record& record, std::vector<Record>& records, Storage& storage);
  void AddOwnTransaction(const LogPosition& position, RecordBatch& batch);
  void Place(Entry& entry, Csn csn);
  void Save();

  Connection& connection_;
  std::filesystem::path file_;
  bool logs_ddl_;
  PublicationWatch publications_;
  RewriteWatch rewrites_;
  NameWatch names_;
  FormerPartitionWatch partitions_;
  std::vector<Entry> entries_;
  bool is_unsaved_ = false;
  Deadline next_save_;
  Lsn looked_at_ = 0;
  std::set<std::pair<Csn, TableName>> described_;
  // The last that has begun, and the CSN of the last commit or heartbeat.
  BeginRecord transaction_;
  Csn reached_ = 0;
};

}  // namespace trailgate::postgres
