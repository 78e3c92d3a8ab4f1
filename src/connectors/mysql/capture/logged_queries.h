#pragma once

#include <functional>

#include "connectors/mysql/capture/group_reader.h"

namespace trailgate::mysql {

using QueryTaker = std::function<void(const binlog::Query& query)>;

// Gives `take` each statement of a complete group.
void ForEachQuery(Connection& control, const binlog::EventGroup& group, const QueryTaker& take);

// Reads the log's statements, and none of its rows, on a connection of its own.
class QueryReader {
 public:
  // `control` must outlive it.
  QueryReader(Connection& control, binlog::LogPosition start, bool starts_by_gtid);

  // Reads until `is_end` holds. While `take` runs, Group() has its statement and Position() is
  // after that.
  void ReadUntil(const std::function<bool(const binlog::LogPosition& position)>& is_end,
                 const QueryTaker& take);

  [[nodiscard]] const binlog::EventGroup& Group() { return reader_.Group(); }
  [[nodiscard]] const binlog::LogPosition& Position() const { return reader_.Position(); }

 private:
  Connection& control_;
  GroupReader reader_;
};

}  // namespace trailgate::mysql
