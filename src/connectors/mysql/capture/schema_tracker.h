#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/log.h"
#include "connectors/mysql/capture/look_ahead.h"
#include "connectors/mysql/capture/outline_file.h"
#include "connectors/mysql/capture/reader_memory.h"
#include "model/ddl.h"

namespace trailgate::mysql {

// Keeps an outline of the captured databases as of the point that is being read.
//
// The catalog is ahead of a reader that lags, and what has been dropped is in neither it nor the
// log. So the outline follows the log's DDL, and is stored under a version that each position
// names. The catalog corrects it whenever the log shows that the two must agree.
class SchemaTracker {
 public:
  // All references must outlive it.
  SchemaTracker(Connection& connection, LiveServer& server, ReaderMemory& memory,
                const std::string& file, Log& log)
      : connection_(connection), server_(server), memory_(memory), file_(file), log_(log) {}

  // Once the memory has been restored. `databases` are those that may be captured now.
  void Start(const binlog::LogPosition& position, const std::vector<std::string>& databases);

  // The reader's own position, which moves on. From there it looks ahead when a statement is in
  // doubt.
  void Accompany(const binlog::LogPosition& reached) { reached_ = &reached; }

  [[nodiscard]] const ddl::Outline& Outline() const { return outline_; }
  // Whether the outline lists all the tables that the database has at `csn`.
  [[nodiscard]] bool KnowsTablesOf(const std::string& database, Csn csn) const;
  [[nodiscard]] const std::vector<LostKey>& LostKeys() const { return lost_keys_; }

  // `query` is readable.
  [[nodiscard]] std::vector<Ddl> Follow(const binlog::Query& query);
  // Takes what a table map says of a table whose columns are not known.
  void Learn(const TableSchema& table);

  // Between transactions. Returns whether the catalog has corrected the outline.
  bool Refresh(const binlog::LogPosition& position, bool is_drained);

  // Makes the outline durable, and has the memory name its version.
  void Save();
  void Acknowledge(const SourcePosition& position);

 private:
  void Restore(Csn csn);
  void DropUnkeptKeys(binlog::Query query, std::vector<Ddl>& changes);
  void Adopt(const std::string& name, ddl::OutlineDatabase database);
  // Returns the databases that have changed.
  std::set<std::string> NoteChanges();

  Connection& connection_;
  LiveServer& server_;
  ReaderMemory& memory_;
  OutlineFile file_;
  Log& log_;
  const binlog::LogPosition* reached_ = nullptr;
  ddl::Outline outline_;
  std::set<TableName> unsaved_;
  std::vector<LostKey> lost_keys_;
  // After this, a database that may be captured is in the outline if it exists.
  Csn listed_at_ = 0;
  // Those that have had DDL since the catalog was read, and when it is worth reading again.
  std::set<std::string> stale_;
  Deadline quiet_;
  // Read from the catalog, and true at `read_at_` unless DDL comes first.
  std::map<std::string, ddl::OutlineDatabase> read_;
  Csn read_at_ = 0;
};

// A position at the end of the log, with the outline of the login's database, or of all if it names
// none. So keys are known even if they are dropped before the first start.
[[nodiscard]] SourcePosition FirstPosition(Connection& connection);

}  // namespace trailgate::mysql
