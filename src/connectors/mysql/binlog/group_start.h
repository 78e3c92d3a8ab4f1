#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/clock.h"
#include "connectors/mysql/binlog/event.h"
#include "connectors/mysql/binlog/gtid_set.h"

namespace trailgate::mysql::binlog {

// What the first event of a transaction, or of a statement that stands alone, says of it.
struct GroupStart {
  // As in GtidSet. Empty if it has no GTID.
  std::string origin;
  std::uint64_t number = 0;
  // Zero if only the last event tells.
  Timestamp commit_time;
  // No BEGIN follows, and yet the group is more than one statement.
  bool opens_transaction = false;
};

// Fills in `start`, whose memory is used again.
void ReadGroupStart(const Event& event, GroupStart& start);

// The highest sequence number so far of each server in each domain.
[[nodiscard]] std::vector<MariaGtid> ReadGtidList(const Event& event);

}  // namespace trailgate::mysql::binlog
