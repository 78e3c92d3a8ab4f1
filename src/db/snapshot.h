#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/error.h"
#include "model/position.h"
#include "model/record.h"

// A database as it was at one moment, for loading and verifying.
namespace trailgate {

// Divides a table's rows by a hash of some columns, which the reader chooses.
struct Buckets {
  std::vector<Column> key;
  // One for each bucket, of which there are a power of two.
  std::vector<bool> chosen;
};

// Stands for the rows of a bucket, in any order.
struct BucketSum {
  std::uint64_t rows = 0;
  std::uint64_t hashes = 0;

  bool operator==(const BucketSum&) const = default;
};

// Rows to read: those of the table itself and of its partitions, never of other heirs.
struct TableRead {
  // Its columns are read by name, in this order. One that is never logged is absent.
  std::shared_ptr<const TableSchema> table;
  // From SnapshotReader::Split(); empty for the whole table.
  std::string part;
  // SQLPREDICATE, which follows the table's name in the query.
  std::string predicate;
  Location predicate_where;
  // In place of a predicate, and only for a reader that has a ChecksumMethod().
  std::optional<Buckets> buckets;
};

// A table was emptied or rewritten since the snapshot began, which therefore cannot show it.
// A new snapshot can.
class SnapshotTooOld : public Error {
 public:
  explicit SnapshotTooOld(std::string cause)
      : Error(ErrorCode::kUnavailable, std::move(cause), "try again") {}
};

// One connection's view. Used by one thread at a time, and keeps no table locked between reads.
// After a failure, only a new snapshot helps.
class SnapshotReader {
 public:
  virtual ~SnapshotReader() = default;

  struct Size {
    std::uint64_t rows = 0;
    std::uint64_t bytes = 0;
  };
  // A quick guess.
  [[nodiscard]] virtual Size Estimate(const TableName& table) = 0;

  // About `count` parts that hold each row once; just one, if the table cannot be split cheaply.
  [[nodiscard]] virtual std::vector<std::string> Split(const TableName& table,
                                                       std::size_t count) = 0;

  // Gives up any read under way. The same read gives the same rows in the same order each time.
  virtual void Start(const TableRead& read) = 0;

  // Adds up to about 1 MB of inserts to `batch`, with the values that the log would give.
  // Returns false once all have been added.
  virtual bool Read(RecordBatch& batch) = 0;

  // Names the fastest form in which it can hand over these columns to a RawWriter. Empty if none.
  [[nodiscard]] virtual std::string RawFormat(const TableSchema& /*table*/) { return {}; }

  // Calls `take` with runs of bytes in that form, and the number of rows in each.
  using RawSink = std::function<void(std::string_view bytes, std::uint64_t rows)>;
  virtual void ReadRaw(const TableRead& /*read*/, const RawSink& /*take*/) {}

  // Empty if its server cannot sum rows. Between two readers with the same method, a bucket whose
  // sums agree has the same rows on both sides, if the columns have the same types.
  [[nodiscard]] virtual std::string ChecksumMethod() { return {}; }

  // One for each bucket, chosen or not.
  [[nodiscard]] virtual std::vector<BucketSum> Checksums(const TableSchema& /*table*/,
                                                         const Buckets& /*buckets*/) {
    return {};
  }
};

class Snapshot {
 public:
  virtual ~Snapshot() = default;

  // It shows every transaction up to and including this one, and no other. 0 unless positioned.
  [[nodiscard]] virtual Csn At() const = 0;

  // Whether an Extract may give that transaction another CSN, as no reference said how it counts.
  [[nodiscard]] virtual bool MayCountOtherwise() const { return false; }

  // When it was taken, on the clock of the commit times.
  [[nodiscard]] virtual Timestamp Time() const = 0;

  // By which other programs can use it while it lives. Empty if the engine has no such thing.
  [[nodiscard]] virtual std::string ExportedName() const { return {}; }

  // At least one, and no more than were asked for. Each may be used by a thread of its own.
  [[nodiscard]] virtual std::size_t ReaderCount() const = 0;
  [[nodiscard]] virtual SnapshotReader& Reader(std::size_t index) = 0;
};

struct SnapshotOptions {
  // Find its place in the log, which needs the rights of an Extract. A target's needs none.
  bool positioned = true;
  std::size_t readers = 1;
  // Open transactions may hold it up; the log names them. After this long it throws kUnavailable.
  std::optional<Milliseconds> patience;
  // Some position of the Extract whose CSNs it must agree with, if that is known. A log that was
  // reset has its CSNs raised, and only a position tells by how much.
  std::optional<SourcePosition> reference;
};

}  // namespace trailgate
