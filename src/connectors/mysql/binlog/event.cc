#include "connectors/mysql/binlog/event.h"

#include "connectors/mysql/binlog/bytes.h"
#include "connectors/mysql/binlog/compression.h"

namespace trailgate::mysql::binlog {
namespace {

constexpr std::uint16_t kThreadSpecificFlag = 0x04;
constexpr std::uint16_t kIgnorableFlag = 0x80;

Role RoleOf(EventType type, std::uint16_t flags) {
  using enum EventType;
  switch (type) {
    case kGtid:
    case kAnonymousGtid:
    case kTaggedGtid:
    case kMariaGtid:
      return Role::kGroupStart;
    case kTableMap:
      return Role::kTableMap;
    case kInsertV1:
    case kUpdateV1:
    case kDeleteV1:
    case kInsert:
    case kUpdate:
    case kDelete:
    case kPartialUpdate:
    case kCompressedInsertV1:
    case kCompressedUpdateV1:
    case kCompressedDeleteV1:
    case kCompressedInsert:
    case kCompressedUpdate:
    case kCompressedDelete:
      return Role::kRows;
    case kQuery:
    case kCompressedQuery:
    case kExecuteLoad:
      return Role::kQuery;
    case kCommit:
      return Role::kCommit;
    case kXaPrepare:
      return Role::kXaPrepare;
    case kIncident:
      return Role::kIncident;
    case kStop:
    case kRotate:
    case kIntegerVariable:
    case kAppendBlock:
    case kDeleteFile:
    case kRandomSeed:
    case kUserVariable:
    case kFormat:
    case kBeginLoad:
    case kHeartbeat:
    case kIgnorable:
    case kRowsQuery:
    case kPreviousGtids:
    case kTransactionContext:
    case kViewChange:
    case kHeartbeatV2:
    case kAnnotateRows:
    case kCheckpoint:
    case kGtidList:
    case kStartEncryption:
      return Role::kNone;
    default:
      return (flags & kIgnorableFlag) != 0 ? Role::kNone : Role::kUnknown;
  }
}

void SkipDatabaseNames(Bytes& in) {
  constexpr std::size_t kTooManyToList = 254;
  const std::size_t count = in.Byte();
  for (std::size_t left = count == kTooManyToList ? 0 : count; left > 0;) {
    left -= in.Byte() == 0 ? 1 : 0;
  }
}

// Pairs of a character set, which goes by the number of its primary collation, and its default.
void ReadDefaultCollations(Bytes& in, Query& query) {
  constexpr std::uint64_t kUtf8mb4 = 45;
  for (std::size_t left = in.Byte(); left > 0; --left) {
    const std::uint64_t charset = in.Little(2);
    const auto collation = static_cast<std::uint32_t>(in.Little(2));
    if (charset == kUtf8mb4) {
      query.utf8mb4_collation = collation;
    }
  }
}

// The variables have no lengths, so reading ends at the first that is not known. Servers write the
// ones that matter here before any such.
void ReadSessionVariables(Bytes in, Query& query) {
  enum Variable : std::uint8_t {
    kFlags = 0,
    kSqlMode = 1,
    kIncrement = 3,
    kCharset = 4,
    kTimeZone = 5,
    kCatalog = 6,
    kLocale = 7,
    kDatabaseCharset = 8,
    kUpdatedTables = 9,
    kInvoker = 11,
    kDatabases = 12,
    kMicroseconds = 13,
    kExplicitTimestamps = 16,
    kXid = 17,
    kUtf8mb4Collation = 18,
    kMariaMicroseconds = 128,
    kMariaXid = 129,
    kMariaPhase = 130,
    kMariaCollations = 131,
  };
  constexpr std::uint64_t kAnsiQuotes = 1U << 2U;
  constexpr std::uint64_t kNoBackslashEscapes = 1U << 20U;
  constexpr unsigned kStartsOrRollsBack = 2U | 8U;
  while (!in.AtEnd()) {
    switch (in.Byte()) {
      case kFlags:
        query.options = in.Little32();
        break;
      case kSqlMode:
        query.sql_mode = in.Little(8);
        query.ansi_quotes = (query.sql_mode & kAnsiQuotes) != 0;
        query.backslash_escapes = (query.sql_mode & kNoBackslashEscapes) == 0;
        break;
      case kIncrement:
        in.Take(4);
        break;
      case kMariaCollations:
        // Despite its number, it comes before the character set.
        ReadDefaultCollations(in, query);
        break;
      case kCharset:
        query.collation = static_cast<std::uint32_t>(in.Little(2));
        in.Take(2);  // that of the connection
        query.server_collation = static_cast<std::uint32_t>(in.Little(2));
        break;
      case kTimeZone:
        query.time_zone = in.Take(in.Byte());
        break;
      case kInvoker:
        in.Take(in.Byte());
        [[fallthrough]];
      case kCatalog:
        in.Take(in.Byte());
        break;
      case kLocale:
      case kDatabaseCharset:
        in.Take(2);
        break;
      case kUpdatedTables:
      case kXid:
      case kMariaXid:
        in.Take(8);
        break;
      case kDatabases:
        SkipDatabaseNames(in);
        break;
      case kMicroseconds:
      case kMariaMicroseconds:
        query.microseconds = static_cast<std::uint32_t>(in.Little(3));
        break;
      case kExplicitTimestamps:
        query.explicit_timestamps = in.Byte() != 0;
        break;
      case kUtf8mb4Collation:
        query.utf8mb4_collation = static_cast<std::uint32_t>(in.Little(2));
        break;
      case kMariaPhase:
        query.has_taken_effect = (in.Byte() & kStartsOrRollsBack) == 0;
        return;
      default:
        return;
    }
  }
}

}  // namespace

Event ParseEvent(std::string_view bytes) {
  Bytes in(Bytes(bytes).Take(kHeaderBytes));
  Event event{.bytes = bytes};
  event.time = in.Little32();
  event.type = static_cast<EventType>(in.Byte());
  event.server_id = in.Little32();
  in.Take(4);  // the size
  event.end = in.Little32();
  event.flags = static_cast<std::uint16_t>(in.Little(2));
  event.role = RoleOf(event.type, event.flags);
  return event;
}

Query ParseQuery(const Event& event, std::string& buffer) {
  constexpr std::size_t kLoadFieldBytes = 13;
  Bytes in(event.Body());
  const std::uint32_t thread = in.Little32();
  in.Take(4);  // how long it took
  const std::size_t database_bytes = in.Byte();
  in.Take(2);  // the error that it met
  const std::uint64_t variable_bytes = in.Little(2);
  if (event.type == EventType::kExecuteLoad) {
    in.Take(kLoadFieldBytes);
  }
  Query query{.is_session_bound = (event.flags & kThreadSpecificFlag) != 0,
              .thread = thread,
              .seconds = event.time};
  ReadSessionVariables(Bytes(in.Take(variable_bytes)), query);
  query.database = in.Take(database_bytes);
  in.Take(1);
  query.text =
      event.type == EventType::kCompressedQuery ? InflateEvent(in.Rest(), buffer) : in.Rest();
  return query;
}

}  // namespace trailgate::mysql::binlog
