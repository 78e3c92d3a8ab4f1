#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace trailgate::mysql::binlog {

// Those from 160 up are MariaDB's.
enum class EventType : std::uint8_t {
  kQuery = 2,
  kStop = 3,
  kRotate = 4,
  kIntegerVariable = 5,
  kAppendBlock = 9,
  kDeleteFile = 11,
  kRandomSeed = 13,
  kUserVariable = 14,
  kFormat = 15,
  kCommit = 16,
  kBeginLoad = 17,
  kExecuteLoad = 18,
  kTableMap = 19,
  kInsertV1 = 23,
  kUpdateV1 = 24,
  kDeleteV1 = 25,
  kIncident = 26,
  kHeartbeat = 27,
  kIgnorable = 28,
  kRowsQuery = 29,
  kInsert = 30,
  kUpdate = 31,
  kDelete = 32,
  kGtid = 33,
  kAnonymousGtid = 34,
  kPreviousGtids = 35,
  kTransactionContext = 36,
  kViewChange = 37,
  kXaPrepare = 38,
  kPartialUpdate = 39,
  kPayload = 40,
  kHeartbeatV2 = 41,
  kTaggedGtid = 42,
  kAnnotateRows = 160,
  kCheckpoint = 161,
  kMariaGtid = 162,
  kGtidList = 163,
  kStartEncryption = 164,
  kCompressedQuery = 165,
  kCompressedInsertV1 = 166,
  kCompressedUpdateV1 = 167,
  kCompressedDeleteV1 = 168,
  kCompressedInsert = 169,
  kCompressedUpdate = 170,
  kCompressedDelete = 171,
};

// What an event means to a reader of changes.
enum class Role : std::uint8_t {
  kNone,
  kGroupStart,
  kTableMap,
  kRows,
  kQuery,
  kCommit,
  kXaPrepare,
  kIncident,
  kUnknown,
};

inline constexpr std::size_t kHeaderBytes = 19;

struct Event {
  EventType type{};
  Role role = Role::kNone;
  std::uint16_t flags = 0;
  // Seconds since 1970.
  std::uint32_t time = 0;
  std::uint32_t server_id = 0;
  // The low half of the offset at which it ends in its file; 0 if the server did not record it.
  std::uint32_t end = 0;
  // Header and body, without the checksum.
  std::string_view bytes;

  [[nodiscard]] std::string_view Body() const { return bytes.substr(kHeaderBytes); }
};

[[nodiscard]] Event ParseEvent(std::string_view bytes);

// Whether the change decoder needs to see it.
[[nodiscard]] constexpr bool MayHoldChanges(const Event& event) {
  return event.role == Role::kTableMap || event.role == Role::kRows || event.role == Role::kQuery;
}

struct Query {
  std::string_view database;
  std::string_view text;
  // That of the client which sent it; 0 if it is not recorded.
  std::uint32_t collation = 0;
  bool backslash_escapes = true;
  bool ansi_quotes = false;
  // It used something of its session's own, such as a temporary table.
  bool is_session_bound = false;
  // To MySQL, /*M! ... */ is only a comment.
  bool runs_mariadb_comments = true;
  // MariaDB may log an ALTER when it starts, and again when it commits or fails.
  bool has_taken_effect = true;

  // The rest is of its session.
  std::uint32_t thread = 0;
  std::uint32_t seconds = 0;
  std::uint32_t microseconds = 0;
  std::uint32_t options = 0;
  std::uint64_t sql_mode = 0;
  std::uint32_t server_collation = 0;
  // What the name utf8mb4 stood for; 0 if it is not recorded.
  std::uint32_t utf8mb4_collation = 0;
  // Empty unless the statement used it.
  std::string_view time_zone;
  // MySQL's explicit_defaults_for_timestamp. MariaDB's is among the options.
  bool explicit_timestamps = true;
};

// A compressed text is unpacked into `buffer`.
[[nodiscard]] Query ParseQuery(const Event& event, std::string& buffer);

}  // namespace trailgate::mysql::binlog
