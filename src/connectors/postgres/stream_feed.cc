#include "connectors/postgres/stream_feed.h"

#include <fmt/core.h>

#include <algorithm>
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
  const Result result = connection_.Try(
      fmt::format("START_REPLICATION SLOT {} LOGICAL {} (proto_version '1', publication_names {})",
                  Identifier(slot.Name()), FormatLsn(position), Literal(PublicationNames())));
  // Only now that we hold the slot can nobody else move it.
  slot.CheckReaches(position);
  if (result.Failed()) {
    throw DecodingError(result);
  }
}

Feed::Item StreamFeed::Next(Storage& storage) {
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
  confirmed_ = lsn;
  if (next_confirmation_.Passed()) {
    SendStatus(false);
  }
}

void StreamFeed::Close() {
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

void StreamFeed::SendStatus(bool ask_for_progress) {
  std::string status = "r";
  AppendInteger(status, std::max(received_, confirmed_));  // written
  AppendInteger(status, confirmed_);                       // flushed
  AppendInteger(status, confirmed_);                       // applied
  AppendInteger(status, static_cast<std::uint64_t>((Now() - kEpoch).count()));
  status += static_cast<char>(ask_for_progress);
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
