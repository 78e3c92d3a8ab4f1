#pragma once

#include <optional>

#include "base/clock.h"
#include "connectors/postgres/connection.h"
#include "connectors/postgres/log_position.h"

namespace trailgate::postgres {

// Turns a position in the log into a time, by asking the source now and then where its log ends.
class LogClock {
 public:
  explicit LogClock(Connection& connection) : connection_(connection) {}

  void Ask();

  // Where the log ended at the last Ask().
  [[nodiscard]] Lsn LogEnd() const { return latest_.log_end; }

  // The latest time, on the source's clock, by which it had committed nothing from `position` on.
  // Zero if there has been none. `position` never falls from one call to the next.
  [[nodiscard]] Timestamp CompleteAt(Lsn position);

 private:
  struct Reading {
    Lsn log_end = 0;
    Timestamp time;
    // It ends in the middle of a record, which nobody can decode before the rest is written.
    bool is_torn = false;

    [[nodiscard]] bool IsReachedAt(Lsn position) const;
  };

  Connection& connection_;
  Reading latest_;
  // Kept, since under load each new reading is ahead of the reader.
  std::optional<Reading> oldest_unreached_;
  Timestamp complete_at_;
};

}  // namespace trailgate::postgres
