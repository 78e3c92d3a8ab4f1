#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "base/clock.h"
#include "base/storage.h"
#include "model/position.h"
#include "model/schema.h"
#include "model/value.h"

namespace trailgate {

// Trails store these numbers.
enum class Operation : std::uint8_t { kInsert = 1, kUpdate = 2, kDelete = 3 };

// What to do when an update or delete finds no row. A filter that cannot see a row's old values
// does not know whether the target has it. Trails store these numbers.
enum class IfMissing : std::uint8_t { kRefuse = 0, kIgnore = 1, kInsert = 2 };

struct BeginRecord {
  Csn csn = 0;
  Timestamp commit_time;
  std::uint64_t transaction_id = 0;
  // Its rows are read from a snapshot. Trails do not store this.
  bool is_snapshot = false;
};

// An image has one value for each column of `schema`, or is empty.
struct RowRecord {
  Operation operation = Operation::kInsert;
  const TableSchema* schema = nullptr;
  // Empty for an insert, and for an update that logs only the key and leaves it as it was.
  std::span<const Value> before;
  // Empty for a delete.
  std::span<const Value> after;
  // One for each of the schema's token names.
  std::span<const Value> tokens;
  IfMissing if_missing = IfMissing::kRefuse;
  // The login that made the change. Empty if the source did not record it.
  std::string_view user;
  // Where it had been before a Replicat wrote it to the source, as in model/journey.h. Empty for a
  // change of the source's own.
  std::string_view via;
  // A row that is only passed from one trail to another has this in place of all after `schema`.
  std::string_view encoded;
};

struct TruncatedTable {
  const TableSchema* schema = nullptr;
  // Both are empty unless only one partition of the table was emptied.
  std::string_view partition;
  // Which rows that partition holds, in the source's words. Compared, never executed.
  std::string_view partition_bounds;
  std::span<const Value> tokens;
  std::string_view user;
  std::string_view via;
};

// Tables that one statement emptied together.
struct TruncateRecord {
  std::span<const TruncatedTable> tables;
};

// In model/ddl.h.
struct Ddl;

// A schema change, in its place among the rows.
struct DdlRecord {
  const Ddl* ddl = nullptr;
};

// Ends a transaction, and says where reading resumes after it.
struct CommitRecord {
  Csn csn = 0;
  std::string_view resume_token;
  // Set by a trail reader.
  TrailPosition trail_end;
};

// Between transactions: the source has reached this point, with nothing to capture on the way.
struct HeartbeatRecord {
  Csn csn = 0;
  std::string_view resume_token;
  // The source had committed nothing more by then. Zero if that is not known.
  Timestamp time;
  // Set by a trail reader.
  TrailPosition trail_end;
};

using Record =
    std::variant<BeginRecord, RowRecord, TruncateRecord, DdlRecord, CommitRecord, HeartbeatRecord>;

// A run of records in commit order. It is bounded in bytes, so it may start and end inside a
// transaction. Its views point into `storage`; its schemas live as long as whatever produced it.
struct RecordBatch {
  std::vector<Record> records;
  Storage storage;

  void Clear() {
    records.clear();
    storage = {};
  }
};

}  // namespace trailgate
