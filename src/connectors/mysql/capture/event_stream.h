#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "connectors/mysql/binlog/log_position.h"
#include "connectors/mysql/binlog/unpacker.h"
#include "connectors/mysql/connection.h"

namespace trailgate::mysql {

// A connection of its own on which the server sends its log, as it would to a replica.
class EventStream {
 public:
  // From a place between groups. File 0 is the oldest that there is.
  EventStream(Connection& control, const binlog::LogPlace& place);

  // Every transaction that is not among the GTIDs of `position`.
  EventStream(Connection& control, const binlog::LogPosition& position);

  // Valid until the next call. Null if nothing comes in time. Throws kGap if the server cannot
  // send what was asked for.
  [[nodiscard]] const binlog::Event* Next(Milliseconds patience);

  // For an event that is known to be in the log.
  [[nodiscard]] const binlog::Event& Await();

  [[nodiscard]] const binlog::Unpacker& Unpacked() const { return unpacker_; }

 private:
  explicit EventStream(Connection& control);

  void RequestFile(std::string_view name, std::uint64_t offset);
  void Request(int command, const std::string& arguments);
  [[nodiscard]] std::string_view Receive();
  [[nodiscard]] Error Refusal();

  Connection& control_;
  Connection connection_;
  binlog::Unpacker unpacker_;
  // What comes up to here is dropped.
  binlog::LogPlace skip_through_;
  std::optional<Deadline> silent_until_;
};

}  // namespace trailgate::mysql
