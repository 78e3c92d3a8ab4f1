#include "connectors/mysql/capture/event_stream.h"

#include <fmt/format.h>
#include <mysqld_error.h>

#include <random>

#include "connectors/mysql/capture/server_log.h"

namespace trailgate::mysql {
namespace {

constexpr int kDumpCommand = 18;
constexpr int kDumpByGtidCommand = 30;
// An idle server sends a heartbeat every second, but none while it looks for a GTID in a file.
constexpr std::chrono::seconds kLongestSilence{60};

// Naming NONE says that we know of checksums, and leaves one off the event that comes before the
// first file has said whether it has them. Capability 4 is that of reading MariaDB's GTIDs.
constexpr std::string_view kReplicaSettings = R"(
  SET @master_binlog_checksum = 'NONE', @source_binlog_checksum = 'NONE',
    @master_heartbeat_period = 1000000000, @source_heartbeat_period = 1000000000,
    @mariadb_slave_capability = 4)";

// A server drops the earlier of two readers with one id. Replicas are given small ones.
std::uint32_t NewReaderId() {
  std::random_device random;
  return random() | (1U << 31U);
}

}  // namespace

EventStream::EventStream(Connection& control) : control_(control), connection_(control.Address()) {
  connection_.Execute(kReplicaSettings);
}

EventStream::EventStream(Connection& control, const binlog::LogPlace& place)
    : EventStream(control) {
  // A request has room for 32 bits of offset.
  if (place.offset > UINT32_MAX) {
    skip_through_ = place;
  }
  RequestFile(place.file == 0 ? "" : RequireLogFile(control, place.file).name,
              place.offset > UINT32_MAX ? binlog::LogPlace::kFirstOffset : place.offset);
}

EventStream::EventStream(Connection& control, const binlog::LogPosition& position)
    : EventStream(control) {
  if (position.naming == binlog::Naming::kMariaGtid) {
    std::vector<std::string> gtids;
    for (const binlog::MariaGtid& gtid : position.LastOfEachDomain()) {
      gtids.push_back(fmt::format("{}-{}-{}", gtid.domain, gtid.server, gtid.sequence));
    }
    connection_.Execute(fmt::format("SET @slave_connect_state = '{}'", fmt::join(gtids, ",")));
    RequestFile("", binlog::LogPlace::kFirstOffset);
    return;
  }
  const std::string gtids = position.gtids.ForMysqlRequest();
  std::string arguments;
  binlog::AppendLittle(arguments, 0, 2);  // flags
  binlog::AppendLittle(arguments, NewReaderId(), 4);
  binlog::AppendLittle(arguments, 0, 4);  // the length of a file's name
  binlog::AppendLittle(arguments, binlog::LogPlace::kFirstOffset, 8);
  binlog::AppendLittle(arguments, gtids.size(), 4);
  Request(kDumpByGtidCommand, arguments + gtids);
}

const binlog::Event* EventStream::Next(Milliseconds patience) {
  while (true) {
    const binlog::Event* const event = unpacker_.Next();
    if (event != nullptr && (skip_through_.file == 0 || skip_through_.Precedes(unpacker_.End()) ||
                             event->type == binlog::EventType::kHeartbeat)) {
      return event;
    }
    if (event != nullptr) {
      continue;
    }
    if (!connection_.WaitForInput(patience)) {
      break;
    }
    silent_until_.reset();
    unpacker_.Feed(Receive());
  }
  if (!silent_until_) {
    silent_until_.emplace(kLongestSilence);
  } else if (silent_until_->Passed()) {
    throw Error(ErrorCode::kUnavailable,
                fmt::format("nothing has come from the binary log of {} for {} seconds",
                            Describe(connection_.Address()), kLongestSilence.count()),
                "check the server and the network");
  }
  return nullptr;
}

const binlog::Event& EventStream::Await() {
  while (true) {
    if (const binlog::Event* const event = Next(std::chrono::seconds(1))) {
      return *event;
    }
  }
}

void EventStream::RequestFile(std::string_view name, std::uint64_t offset) {
  std::string arguments;
  binlog::AppendLittle(arguments, offset, 4);
  binlog::AppendLittle(arguments, 0, 2);  // flags
  binlog::AppendLittle(arguments, NewReaderId(), 4);
  Request(kDumpCommand, arguments.append(name));
}

// The library's own functions for this know neither MySQL's GTIDs nor its newer events.
void EventStream::Request(int command, const std::string& arguments) {
  MYSQL* const handle = connection_.Raw();
  const auto send = [&] {
    return handle->methods->db_command(handle, static_cast<enum_server_command>(command),
                                       arguments.data(), arguments.size(), 1, nullptr) == 0;
  };
  if (!connection_.Call(send)) {
    throw Refusal();
  }
}

// The library joins the packets of an event over 16 MB.
std::string_view EventStream::Receive() {
  MYSQL* const handle = connection_.Raw();
  unsigned long size = 0;
  const auto receive = [&] {
    size = mysql_net_read_packet(handle);
    return size != packet_error;
  };
  if (!connection_.Call(receive)) {
    throw Refusal();
  }
  const std::string_view packet(reinterpret_cast<const char*>(handle->net.read_pos), size);
  if (!packet.starts_with('\0')) {
    throw Error(ErrorCode::kUnavailable, "the server has stopped sending its binary log",
                "check that it is running");
  }
  return packet.substr(1);
}

Error EventStream::Refusal() {
  const Failure failure = LastFailure(connection_.Raw());
  if (failure.IsDenial()) {
    return MayNotReadLog(control_, "REPLICATION SLAVE");
  }
  if (failure.number == ER_MASTER_FATAL_ERROR_READING_BINLOG) {
    return {ErrorCode::kGap,
            "the server cannot send its binary log from where it is needed: " + failure.Describe(),
            "name a server that has that log; or add the Extract again, and load its tables anew"};
  }
  return failure.ToError();
}

}  // namespace trailgate::mysql
