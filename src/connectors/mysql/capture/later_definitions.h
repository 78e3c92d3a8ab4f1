#pragma once

#include <deque>
#include <set>
#include <string>
#include <vector>

#include "connectors/mysql/binlog/event.h"
#include "connectors/mysql/binlog/log_place.h"
#include "connectors/mysql/connection.h"
#include "model/schema.h"

namespace trailgate::mysql {

// Looks ahead in the log, to tell whether the catalog still has a column as it was at some place.
class LaterDefinitions {
 public:
  explicit LaterDefinitions(Connection& connection) : connection_(connection) {}

  // Considers the log from `place` to its end, reading no part twice. Places must not go back.
  void LookFrom(const binlog::LogPlace& place);

  [[nodiscard]] bool MayRedefine(const TableName& table, const Column& column) const;

 private:
  struct Definition {
    binlog::LogPlace place;
    // An empty name stands for all of its database.
    std::vector<TableName> tables;
    bool replaces_tables = false;
    // Those that it modifies, renames or drops, in lower case.
    std::set<std::string> columns;
  };

  void Note(const binlog::Query& query, const binlog::LogPlace& place);

  Connection& connection_;
  binlog::LogPlace read_to_;
  std::deque<Definition> definitions_;
};

}  // namespace trailgate::mysql
