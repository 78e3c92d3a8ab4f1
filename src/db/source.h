#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/clock.h"
#include "model/position.h"
#include "model/record.h"

namespace trailgate {

enum class ReadState : std::uint8_t { kMoreWaiting, kDrained };

// The committed changes of a selection of tables, in commit order. Belongs to one thread.
// After any failure, open a new one and start it from the last durable position.
class Source {
 public:
  virtual ~Source() = default;

  // Throws kGap unless every transaction after `position` can still be read.
  virtual void Start(const SourcePosition& position) = 0;

  // Once started: trails end at these, so no transaction may reach across one. That is news only
  // to a source that makes one transaction of several.
  virtual void EndTransactionsAt(std::span<const SourcePosition> /*positions*/) {}

  // Replaces the contents of `batch`, waiting up to `patience` if nothing is there yet.
  // A transaction that touches no selected table shows only as a heartbeat. An idle source gives
  // one every second; its time is on the clock of the commit times, but may precede the last one.
  virtual ReadState Read(RecordBatch& batch, Milliseconds patience) = 0;

  // Lets the source discard its log up to `position`, which must be durable elsewhere.
  virtual void Acknowledge(const SourcePosition& position) = 0;

  // A CSN at or past every transaction committed so far. Read() reaches it even if all is idle.
  [[nodiscard]] virtual Csn CurrentEnd() = 0;

  // As in BeginRecord: at or past that of every transaction that has ended. 0 if rows cannot be
  // told by it.
  [[nodiscard]] virtual std::uint64_t LastTransactionId() { return 0; }

  // Every table that exists now and could be selected.
  [[nodiscard]] virtual std::vector<ListedTable> ListTables() = 0;

  // As in DatabaseFacts.
  [[nodiscard]] virtual std::string Site() = 0;

  // Ends reading, once the last acknowledgement has reached the source.
  virtual void Close() = 0;
};

}  // namespace trailgate
