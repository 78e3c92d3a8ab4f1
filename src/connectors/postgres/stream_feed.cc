#include "connectors/postgres/stream_feed.h"

#include <fmt/core.h>
#include <poll.h>

#include <algorithm>
#include <condition_variable>
#include <utility>

#include "base/stop.h"
#include "connectors/postgres/wire.h"

namespace trailgate::postgres {
namespace {

// The server drops a silent client, and its own requests may be stuck behind a large transaction.
constexpr Milliseconds kStatusInterval{500};
constexpr Milliseconds kConfirmationInterval{50};
// After a read of this size the socket probably holds more.
constexpr std::size_t kFullReadBytes = 4096;
constexpr std::size_t kBusyMessagesPerMillisecond = 20;

}  // namespace

StreamFeed::StreamFeed(const DatabaseAddress& address, Slot& slot, Lsn position, Lsn confirmed)
    : connection_(address, Connection::Purpose::kReplication),
      received_(position),
      confirmed_(confirmed) {
  connection_.EnlargeInputBuffer();
  const Result result = connection_.Try(
      fmt::format("START_REPLICATION SLOT {} LOGICAL {} (proto_version '1', publication_names {})",
                  Identifier(slot.Name()), FormatLsn(position), Literal(PublicationNames())));
  // Only now that we hold the slot can nobody else move it.
  slot.CheckReaches(position);
  if (result.Failed()) {
    throw DecodingError(result);
  }
  keeper_ = std::jthread(
      [this, socket = slot.Socket()](const std::stop_token& stop) { KeepAlive(stop, socket); });
}

// One batch may take Extract longer than wal_sender_timeout, with slow lookups for example, and its
// transaction would then start again for ever. A server that is shutting down ends the control
// session first, and must then be able to give up on us.
void StreamFeed::KeepAlive(const std::stop_token& stop, int control_socket) {
  std::condition_variable_any never;
  std::unique_lock lock(mutex_);
  pollfd control = {control_socket, POLLRDHUP, 0};
  while (!never.wait_for(lock, stop, kStatusInterval, [&] { return stop.stop_requested(); }) &&
         poll(&control, 1, 0) <= 0) {
    // Neither call waits, and the next read meets any failure.
    const std::string status = StatusMessage(false);
    if (PQputCopyData(connection_.Raw(), status.data(), static_cast<int>(status.size())) == 1) {
      PQflush(connection_.Raw());
    }
  }
}

Feed::Item StreamFeed::Next(Storage& storage) {
  const std::scoped_lock lock(mutex_);
  const std::string_view message = Receive(storage);
  if (message.empty()) {
    return {};
  }
  MessageReader reader(message);
  if (reader.Tag() == 'w') {
    reader.Bytes(3 * sizeof(std::uint64_t));  // two positions and a time
    ++recent_messages_;
    return {.kind = Item::Kind::kMessage, .message = reader.Rest()};
  }
  const auto reached = reader.Integer<Lsn>();
  received_ = std::max(received_, reached);
  reader.Bytes(sizeof(std::uint64_t));  // the server's time
  if (reader.Tag() != 0) {
    SendStatus(false);
  }
  return {.kind = Item::Kind::kProgress, .reached = reached};
}

std::string_view StreamFeed::Receive(Storage& storage) {
  Connection::CopyData data = connection_.TakeCopyData(storage);
  if (data.message.empty() && !data.ended) {
    if (next_status_.Passed()) {
      SendStatus(true);
    }
    if (std::exchange(bytes_since_socket_read_, 0) >= kFullReadBytes) {
      connection_.WaitForInput(Milliseconds(0));
      data = connection_.TakeCopyData(storage);
    }
  }
  CheckNoPublicationSkipped(connection_);
  if (data.ended) {
    const Result result = connection_.NextResult();
    throw result.Failed()
        ? DecodingError(result)
        : Error(ErrorCode::kUnavailable, "the source is shutting down", "start it again");
  }
  bytes_since_socket_read_ += data.message.size();
  return data.message;
}

// Waking a reader for each message costs the server more than decoding it, so under load we nap
// and read in gulps. When traffic is light, we wake at once.
void StreamFeed::Wait(Milliseconds timeout) {
  const std::scoped_lock lock(mutex_);
  if (IsBusy()) {
    Sleep(Milliseconds(1));
    timeout = Milliseconds(0);
  }
  if (confirmed_ > last_sent_confirmation_ && next_confirmation_.Passed()) {
    SendStatus(false);
  }
  connection_.WaitForInput(timeout);
}

bool StreamFeed::IsBusy() {
  const SteadyClock::time_point now = SteadyClock::now();
  const auto elapsed = std::chrono::ceil<Milliseconds>(now - recent_since_);
  const bool busy = recent_messages_ > kBusyMessagesPerMillisecond * elapsed.count();
  if (busy || elapsed > Milliseconds(2)) {
    recent_messages_ = 0;
    recent_since_ = now;
  }
  return busy;
}

void StreamFeed::Confirm(Lsn lsn) {
  const std::scoped_lock lock(mutex_);
  confirmed_ = lsn;
  if (next_confirmation_.Passed()) {
    SendStatus(false);
  }
}

void StreamFeed::Close() {
  keeper_ = {};
  SendStatus(false);
  // Once the server has answered the end of the COPY, it has read our last status.
  connection_.Check(PQputCopyEnd(connection_.Raw(), nullptr));
  connection_.Flush();
  const Deadline deadline(std::chrono::seconds(1));
  while (!deadline.Passed()) {
    Storage discarded;
    const Connection::CopyData data = connection_.TakeCopyData(discarded);
    if (data.ended) {
      return;
    }
    if (data.message.empty()) {
      connection_.WaitForInput(Milliseconds(100));
    }
  }
}

std::string StreamFeed::StatusMessage(bool ask_for_progress) const {
  std::string status = "r";
  AppendInteger(status, std::max(received_, confirmed_));  // written
  AppendInteger(status, confirmed_);                       // flushed
  AppendInteger(status, confirmed_);                       // applied
  AppendInteger(status, static_cast<std::uint64_t>((Now() - kEpoch).count()));
  status += static_cast<char>(ask_for_progress);
  return status;
}

void StreamFeed::SendStatus(bool ask_for_progress) {
  const std::string status = StatusMessage(ask_for_progress);
  connection_.Check(
      PQputCopyData(connection_.Raw(), status.data(), static_cast<int>(status.size())));
  connection_.Flush();
  last_sent_confirmation_ = confirmed_;
  next_confirmation_ = Deadline(kConfirmationInterval);
  if (ask_for_progress) {
    next_status_ = Deadline(kStatusInterval);
  }
}

}  // namespace trailgate::postgres
