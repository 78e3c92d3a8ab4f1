#include "connectors/mysql/capture/resumption.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/mysql/capture/event_stream.h"
#include "connectors/mysql/capture/server_log.h"

namespace trailgate::mysql {
namespace {

using binlog::LogPosition;
using binlog::Naming;

Error CannotResume(std::string cause) {
  return {ErrorCode::kGap, std::move(cause),
          "name a server that has the log which this Extract has read so far; or add the Extract "
          "again, and load its tables anew"};
}

// A reset log soon has the same names, sizes and GTIDs again, but its files were begun later.
bool HasSameFile(Connection& control, const binlog::LogPlace& place, const LogFile& file) try {
  if (file.bytes < place.offset) {
    return false;
  }
  const bool can_seek = place.offset <= UINT32_MAX;
  EventStream stream(
      control,
      binlog::LogPlace{place.file, can_seek ? place.offset : binlog::LogPlace::kFirstOffset});
  while (stream.Await().type != binlog::EventType::kFormat) {
  }
  if (stream.Unpacked().End().file_time != place.file_time) {
    return false;
  }
  if (!can_seek || file.bytes == place.offset) {
    return true;
  }
  const binlog::Role next = stream.Await().role;
  return next == binlog::Role::kNone || next == binlog::Role::kGroupStart ||
         next == binlog::Role::kIncident;
} catch (const Error& error) {
  // The offset is in the middle of an event.
  if (error.Code() == ErrorCode::kGap) {
    return false;
  }
  throw;
}

void RequireSameLog(Connection& control, const LogPosition& position) {
  const std::vector<LogFile> files = ListLogFiles(control);
  if (position.place.file < files.front().number) {
    return;
  }
  const auto file = std::ranges::find(files, position.place.file, &LogFile::number);
  if (file == files.end() || !HasSameFile(control, position.place, *file)) {
    throw CannotResume(fmt::format(
        "this Extract has read up to {}, but the server's log is no longer that one: it was reset "
        "or cut short, or this is another server",
        ToString(position.place)));
  }
}

// MariaDB passes over a domain that it has never heard of, where MySQL would refuse.
bool HasAllOf(Connection& control, const LogPosition& position) {
  const binlog::GtidSet committed = ReadCommitted(control, position.naming);
  if (position.naming == Naming::kMysqlGtid) {
    return committed.Contains(position.gtids);
  }
  // A replica that logged nothing before it took over must stand exactly where we do.
  const std::vector<binlog::MariaGtid> applied =
      binlog::ParseMariaGtids(ReadGlobal(control, "gtid_slave_pos"));
  return std::ranges::all_of(position.LastOfEachDomain(), [&](const binlog::MariaGtid& last) {
    return committed.Highest(binlog::MariaOrigin(last.domain, last.server)) >= last.sequence ||
           std::ranges::count(applied, last) != 0;
  });
}

}  // namespace

LogPosition ResumeHere(Connection& control, LogPosition position) {
  const std::uint32_t server = ReadServerTag(control);
  if (server == position.server) {
    RequireSameLog(control, position);
  } else if (position.naming == Naming::kByPlace || position.gtids.Count() == 0) {
    throw CannotResume(
        "this is not the server whose log this Extract has read, and without GTIDs it cannot "
        "follow from one to another");
  } else if (ReadNaming(control) != position.naming || !HasAllOf(control, position)) {
    throw CannotResume(
        "this is not the server whose log this Extract has read, and it lacks transactions that "
        "were captured there");
  } else {
    position.server = server;
    position.place = {};
  }
  RequireNonePurged(control, position);
  return position;
}

void RequireNonePurged(Connection& control, const LogPosition& position) {
  if (position.naming == Naming::kMysqlGtid &&
      !position.gtids.Contains(binlog::GtidSet::ParseMysql(ReadGlobal(control, "gtid_purged")))) {
    throw Error(
        ErrorCode::kGap,
        fmt::format("the server's binary log lacks transactions after CSN {}: they were "
                    "purged, or never logged there",
                    position.ToCsn()),
        "raise binlog_expire_logs_seconds; then add the Extract again, and load its tables anew");
  }
}

}  // namespace trailgate::mysql
