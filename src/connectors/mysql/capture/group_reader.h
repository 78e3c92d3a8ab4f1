#pragma once

#include <cstdint>
#include <memory>

#include "connectors/mysql/binlog/group.h"
#include "connectors/mysql/capture/event_stream.h"

namespace trailgate::mysql {

// Whether a reader at `position` is at or past `end`, which is a place that the server has named.
[[nodiscard]] bool HasReached(const binlog::LogPosition& position, const binlog::LogPlace& end);

// Reads a server's log one group at a time, and knows the position after each.
class GroupReader {
 public:
  struct Options {
    // If not, it starts at the position's place.
    bool starts_by_gtid = false;
    binlog::GroupAssembler::TableTest wants = [](std::string_view, std::string_view) {
      return true;
    };
    std::size_t keep_bytes = 0;
  };

  GroupReader(Connection& control, binlog::LogPosition start, Options options);

  enum class Step : std::uint8_t { kNothingYet, kEvent, kGroup };

  // Reads one event, which may complete a group.
  Step Advance(Milliseconds patience);

  // The next group that ends at or before `end`, which is a place that the server has named. Null
  // once the reader is there.
  [[nodiscard]] binlog::EventGroup* NextUpTo(const binlog::LogPlace& end);
  void SkipTo(const binlog::LogPlace& end);

  // Of the last kGroup.
  [[nodiscard]] binlog::EventGroup& Group() { return assembler_.Group(); }
  [[nodiscard]] bool HasNewGtid() const { return has_new_gtid_; }

  [[nodiscard]] const binlog::LogPosition& Position() const { return position_; }

 private:
  void PassBetweenGroups(const binlog::Event& event);

  binlog::LogPosition position_;
  EventStream stream_;
  binlog::GroupAssembler assembler_;
  bool has_new_gtid_ = false;
};

// The events of a complete group that may hold changes: from memory, or else from the server again.
class GroupEvents {
 public:
  // Both must outlive it.
  GroupEvents(Connection& control, const binlog::EventGroup& group);

  // Valid until the next call. Null after the last.
  [[nodiscard]] const binlog::Event* Next();

 private:
  std::uint64_t left_;
  binlog::Bytes kept_;
  binlog::Event event_;
  std::unique_ptr<EventStream> stream_;
};

// A position at or past every transaction that has been committed, with a place and a set of GTIDs
// that agree.
[[nodiscard]] binlog::LogPosition FindLogEnd(Connection& control, binlog::Naming naming);

// A CSN at or past every transaction that has been committed, as a reader at `position` counts.
[[nodiscard]] Csn FindCommittedEnd(Connection& control, binlog::LogPosition position);

}  // namespace trailgate::mysql
