#pragma once

#include <optional>
#include <string>

#include "base/clock.h"
#include "model/position.h"
#include "model/record.h"

namespace trailgate {

// Where a trail ended when its writer took it over.
struct TrailEnd {
  // The group that wrote the last file.
  std::string writer_id;
  // After the last commit or heartbeat. The trail is its Extract's only checkpoint.
  SourcePosition source_position;
};

// The one writer of a trail. After any failure, only Recover() may follow.
class TrailWriter {
 public:
  virtual ~TrailWriter() = default;

  // Cuts off an unfinished transaction and makes all before it durable; empty for a new trail.
  // Call it before the first Append(), and again to abandon an open transaction.
  virtual std::optional<TrailEnd> Recover() = 0;

  // `record` is borrowed only for the call. Describes each table before its first row.
  virtual void Append(const Record& record) = 0;
  // Making a Record of a row would take as long as encoding it.
  virtual void Append(const RowRecord& row) = 0;

  // Between transactions: where the next one will start.
  [[nodiscard]] virtual TrailPosition Position() const = 0;

  // Makes every appended commit and heartbeat durable, and then visible to readers.
  // May be called inside a transaction, which stays hidden.
  virtual void Sync() = 0;

  // The next transaction or heartbeat starts a new file.
  virtual void RollOver() = 0;

  // From the next transaction on, encrypts with the key of that name, or else not at all. A change
  // starts a new file. May precede Recover(). Throws if there is no such key.
  virtual void UseKey(const std::optional<std::string>& key_name) = 0;
};

// What a checkpoint knows of the trail before its position.
struct Precedent {
  TrailPosition position;
  // Of the last commit or heartbeat; 0 if it is not known.
  Csn csn = 0;
  bool counts_heartbeats = false;
};

// The boundary before the first record of a file.
struct FileStart {
  TrailPosition position;
  SourcePosition source_position;
};

// One of any number of readers. It sees only whole, durable transactions. Damage, a missing file
// or a record that it does not know is thrown, after all that precedes it has been returned.
class TrailReader {
 public:
  virtual ~TrailReader() = default;

  // Tells this trail from any other of the same name. Empty while it has no files.
  [[nodiscard]] virtual std::string TrailId() = 0;

  // `position` is the default one, or the `trail_end` of a record.
  virtual void Seek(const TrailPosition& position) = 0;

  // A trail that is restored from a backup and written again has other transactions in the same
  // places. Reading from that position throws kGap if it shows this.
  virtual void Expect(const Precedent& precedent) = 0;

  // Replaces the contents of `batch`; returns false, without waiting, at the durable end.
  virtual bool Read(RecordBatch& batch) = 0;

  // After the last batch. When Read() has returned false, it is a boundary.
  [[nodiscard]] virtual TrailPosition Position() const = 0;

  // The key with which the last batch was encrypted, if it was.
  [[nodiscard]] virtual std::optional<std::string> KeyName() const = 0;

  // Of the file that the last batch came from, if the reader knows it.
  [[nodiscard]] virtual std::optional<FileStart> StartOfFile() const { return std::nullopt; }

  // Where the trail ends now.
  [[nodiscard]] virtual TrailPosition DurableEnd() = 0;

  // Returns early when there may be more to read. Throws kStopped.
  virtual void WaitForMore(Milliseconds timeout) = 0;
};

}  // namespace trailgate
