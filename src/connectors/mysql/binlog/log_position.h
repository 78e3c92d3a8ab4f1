#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "connectors/mysql/binlog/group_start.h"
#include "connectors/mysql/binlog/gtid_set.h"
#include "connectors/mysql/binlog/log_place.h"
#include "model/position.h"

namespace trailgate::mysql::binlog {

// How a server names its transactions. Tokens store these numbers.
enum class Naming : std::uint8_t { kByPlace = 0, kMysqlGtid = 1, kMariaGtid = 2 };

// A point between transactions.
//
// Its CSN follows from what the server says of itself, so that a snapshot and a reader of the log
// arrive at the same one. With GTIDs it is the size of their set, which is the same on every
// server that has those transactions. MariaDB names only the last of each server in each domain,
// and all numbers up to that one count. Without GTIDs it is the file's number and the offset.
struct LogPosition {
  Naming naming = Naming::kByPlace;
  // Tells this server's files from those of any other.
  std::uint32_t server = 0;
  LogPlace place;
  GtidSet gtids;
  // MariaDB: the server that wrote the last transaction of each domain.
  std::map<std::uint32_t, std::uint32_t> last_writers;
  // Added to every CSN, to keep them above those from before the log was reset.
  Csn lift = 0;

  [[nodiscard]] Csn ToCsn() const;

  // Moves past a group. Returns false if its GTID was there already.
  bool Pass(const GroupStart& group, const LogPlace& end);

  // Counts transactions that are not, or not yet, known to be the last of their domains.
  void Count(const std::vector<MariaGtid>& earlier);

  // Makes its CSN agree with those of the reader that has been at `reference`.
  void CountAs(const LogPosition& reference);

  // What MariaDB calls a GTID position.
  [[nodiscard]] std::vector<MariaGtid> LastOfEachDomain() const;

  // `notes` are whatever else a reader must know when it resumes here.
  void AppendToken(std::string& token, std::string_view notes = {}) const;
  [[nodiscard]] static std::string_view NotesIn(const SourcePosition& position);
  [[nodiscard]] SourcePosition ToSourcePosition(std::string_view notes = {}) const;

  // Throws kGap for the position of another engine.
  [[nodiscard]] static LogPosition From(const SourcePosition& position);
};

}  // namespace trailgate::mysql::binlog
