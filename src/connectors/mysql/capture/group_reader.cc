#include "connectors/mysql/capture/group_reader.h"

#include <fmt/core.h>

#include "base/stop.h"
#include "connectors/mysql/capture/server_log.h"

namespace trailgate::mysql {
namespace {

// MySQL logs a transaction first, and counts it as executed only once it has committed.
bool AwaitLoggedTransactions(Connection& control) {
  std::string owned = ReadGlobal(control, "gtid_owned");
  // Each is followed by # and the number of its session.
  for (std::size_t at = owned.find('#'); at != std::string::npos; at = owned.find('#')) {
    owned.erase(at, owned.find_first_not_of("0123456789", at + 1) - at);
  }
  return owned.empty() ||
         !control
              .Execute(
                  fmt::format("SELECT WAIT_FOR_EXECUTED_GTID_SET({}, 1) AS late", Literal(owned)))
              .First()
              .Flag("late");
}

}  // namespace

bool HasReached(const binlog::LogPosition& position, const binlog::LogPlace& end) {
  return !position.place.Precedes(end) && position.place.file_time != 0;
}

GroupReader::GroupReader(Connection& control, binlog::LogPosition start, Options options)
    : position_(std::move(start)),
      stream_(options.starts_by_gtid ? EventStream(control, position_)
                                     : EventStream(control, position_.place)),
      assembler_(std::move(options.wants), options.keep_bytes) {}

GroupReader::Step GroupReader::Advance(Milliseconds patience) {
  const binlog::Event* const event = stream_.Next(patience);
  if (event == nullptr) {
    return Step::kNothingYet;
  }
  if (assembler_.Take(*event, stream_.Unpacked())) {
    has_new_gtid_ = position_.Pass(Group().start, stream_.Unpacked().End());
    return Step::kGroup;
  }
  if (!assembler_.IsInGroup()) {
    PassBetweenGroups(*event);
  }
  return Step::kEvent;
}

binlog::EventGroup* GroupReader::NextUpTo(const binlog::LogPlace& end) {
  while (!HasReached(position_, end)) {
    ThrowIfStopRequested();
    if (Advance(std::chrono::seconds(1)) == Step::kGroup) {
      return &Group();
    }
  }
  return nullptr;
}

void GroupReader::SkipTo(const binlog::LogPlace& end) {
  while (NextUpTo(end) != nullptr) {
  }
}

void GroupReader::PassBetweenGroups(const binlog::Event& event) {
  // Asked for a GTID, a server starts at the top of a file.
  const binlog::LogPlace& end = stream_.Unpacked().End();
  if (end.file_time != 0 && !end.Precedes(position_.place)) {
    position_.place = end;
  }
  // A server that has taken over from another may remember more of their past.
  if (event.type == binlog::EventType::kGtidList) {
    position_.Count(binlog::ReadGtidList(event));
  }
}

GroupEvents::GroupEvents(Connection& control, const binlog::EventGroup& group)
    : left_(group.count), kept_(group.events) {
  if (group.is_kept) {
    return;
  }
  stream_ = std::make_unique<EventStream>(control, group.place);
  const binlog::Event* first = &stream_->Await();
  while (first->role == binlog::Role::kNone) {
    first = &stream_->Await();
  }
  binlog::GroupStart start;
  if (first->role == binlog::Role::kGroupStart) {
    binlog::ReadGroupStart(*first, start);
  }
  if (start.origin != group.start.origin || start.number != group.start.number ||
      stream_->Unpacked().End().file_time != group.place.file_time) {
    throw Error(
        ErrorCode::kUnavailable,
        fmt::format("a second connection finds another transaction at {}", ToString(group.place)),
        "make sure that the address always leads to the same server");
  }
}

const binlog::Event* GroupEvents::Next() {
  if (left_ == 0) {
    return nullptr;
  }
  --left_;
  if (stream_ == nullptr) {
    event_ = binlog::ParseEvent(kept_.Take(kept_.Little32()));
    return &event_;
  }
  while (true) {
    if (const binlog::Event& event = stream_->Await(); MayHoldChanges(event)) {
      return &event;
    }
  }
}

// The server cannot name both at one moment. So GTIDs are read between two places, and completed
// with those of the groups that lie between.
binlog::LogPosition FindLogEnd(Connection& control, binlog::Naming naming) {
  binlog::LogPosition position{.naming = naming, .server = ReadServerTag(control)};
  do {
    position.place = ReadLogEnd(control);
  } while (naming == binlog::Naming::kMysqlGtid && !AwaitLoggedTransactions(control));
  position.gtids = ReadCommitted(control, naming);
  if (naming == binlog::Naming::kMariaGtid) {
    for (const binlog::MariaGtid& last :
         binlog::ParseMariaGtids(ReadGlobal(control, "gtid_binlog_pos"))) {
      position.last_writers[last.domain] = last.server;
    }
  }
  const binlog::LogPlace end = ReadLogEnd(control);
  GroupReader reader(control, std::move(position), {});
  reader.SkipTo(end);
  return reader.Position();
}

Csn FindCommittedEnd(Connection& control, binlog::LogPosition position) {
  if (position.naming == binlog::Naming::kByPlace) {
    position.place = ReadLogEnd(control);
  }
  position.gtids.Add(ReadCommitted(control, position.naming));
  return position.ToCsn();
}

}  // namespace trailgate::mysql
