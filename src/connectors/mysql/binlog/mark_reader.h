#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/mysql/binlog/event.h"
#include "model/journey.h"

// How a mark of model/journey.h gets into the log: as a row that its transaction deletes again. A
// statement that commits by itself is marked by a row just before, which names its session.
namespace trailgate::mysql::binlog {

// Only an administrator gives rights on this database, so its marks are proven.
inline constexpr std::string_view kMarkDatabase = "trailgate";
inline constexpr std::string_view kMarkTable = "origin_mark";
// Ends the name of the table beside a checkpoint table, for a login that has no such rights.
inline constexpr std::string_view kUnprovenMarkSuffix = "_trailgate_mark";

// `statement_at` is 0 for the rows that follow, and otherwise the time in seconds.
inline constexpr std::string_view kMarkColumns =
    "session_id bigint unsigned PRIMARY KEY, statement_at bigint NOT NULL, mark longtext NOT NULL";

[[nodiscard]] bool IsNamedAsMarkTable(std::string_view schema, std::string_view table);
[[nodiscard]] bool IsMarkTable(const TableSchema& table);

class MarkReader {
 public:
  void BeginTransaction() { in_force_.Clear(); }

  // Of a table for marks.
  void Take(const RowRecord& row);

  // Call before the statement's changes are stamped.
  void Take(const Query& query);

  void Stamp(Record& record, Storage& storage) { in_force_.Stamp(record, storage); }

  // The marks whose statements are still to come. Empty if there are none.
  [[nodiscard]] std::string Save() const;
  void Restore(std::string_view saved);

 private:
  struct Awaited {
    std::uint32_t session = 0;
    std::uint32_t seconds = 0;
    std::string mark;
    std::string unproven_in;
  };

  void Await(Awaited next);

  MarkInForce in_force_;
  // Oldest first.
  std::vector<Awaited> awaited_;
};

}  // namespace trailgate::mysql::binlog
