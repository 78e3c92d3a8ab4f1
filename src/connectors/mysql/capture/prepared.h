#pragma once

#include <map>
#include <string>

#include "connectors/mysql/capture/group_reader.h"

namespace trailgate::mysql {

// XA transactions, whose rows are logged when they are prepared, perhaps long before they commit.
//
// Nothing is stored of them. One that was prepared before this reader started is looked for in the
// server's log, which also serves after a failover, and for those from before ADD EXTRACT.
class PreparedTransactions {
 public:
  PreparedTransactions(Connection& control, GroupReader::Options options)
      : control_(control), options_(std::move(options)) {}

  // Takes note of any group that is not given to Take().
  void Note(binlog::EventGroup& group);

  // The group that prepared what `commit` commits. Throws kGap if it has been purged.
  [[nodiscard]] binlog::EventGroup Take(const binlog::EventGroup& commit);

 private:
  using Held = std::map<std::string, binlog::EventGroup>;

  void Note(binlog::EventGroup& group, Held& held) const;
  void Search(std::uint32_t file, const binlog::LogPlace& end);

  Connection& control_;
  GroupReader::Options options_;
  Held held_;
};

}  // namespace trailgate::mysql
