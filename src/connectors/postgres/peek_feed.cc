#include "connectors/postgres/peek_feed.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/stop.h"
#include "connectors/postgres/wire.h"

namespace trailgate::postgres {
namespace {

constexpr std::uint64_t kMegabyte = std::uint64_t{1} << 20;
constexpr std::uint64_t kSmallestBacklog = 8 * kMegabyte;
// The first stretch is short, so that Replicat has work early. Each peek decodes again from the
// slot's restart point, so later ones are long. They only double, or Replicat would run out of work
// while the next is decoded.
constexpr std::uint64_t kFirstStretch = 8 * kMegabyte;
constexpr std::uint64_t kUsualStretch = 128 * kMegabyte;
// Where restart points are far apart, a stretch is as long as what it repeats, up to this.
constexpr std::uint64_t kLongestStretch = 512 * kMegabyte;
// The server holds a whole peek before it sends any. No transaction in it is older than the
// restart point, so this bounds its temporary files as well as the repeated decoding. A busy server
// may write over half of it between two restart points, and the stream is slower still to repeat.
constexpr std::uint64_t kLongestRepeat = 2048 * kMegabyte;
// How far from the restart point to look for the end of a huge transaction.
constexpr std::uint64_t kFurthestSeek = 1024 * kMegabyte;
constexpr std::chrono::seconds kDecodingPatience{15};
constexpr std::chrono::seconds kShortRest{1};
constexpr std::chrono::seconds kLongRest{60};

std::uint64_t Distance(Lsn from, Lsn to) {
  return to > from ? to - from : 0;
}

std::optional<Lsn> EndOfCommit(std::string_view message) {
  MessageReader reader(message);
  if (reader.Tag() != 'C') {
    return std::nullopt;
  }
  reader.Bytes(1 + sizeof(Lsn));  // flags, and where it starts
  return reader.Integer<Lsn>();
}

}  // namespace

// Before these releases, advancing a slot could let vacuum remove catalog rows that an open
// transaction still needed for decoding.
bool PeekFeed::AdvancesSafely(int server_version) {
  constexpr std::array<int, 5> kFixedIn = {130021, 140018, 150013, 160009, 170005};
  return server_version >= 180000 || std::ranges::any_of(kFixedIn, [&](int fixed) {
           return server_version / 10000 == fixed / 10000 && server_version >= fixed;
         });
}

bool PeekFeed::Suits(int server_version, const SlotState& slot, Lsn position,
                     const Traffic& recent) {
  const std::uint64_t repeat = Distance(slot.restart, position);
  return AdvancesSafely(server_version) && repeat <= kLongestRepeat &&
         !recent.SuitsStream(repeat) &&
         Distance(position, slot.log_end) >= std::max(kSmallestBacklog, repeat / 4);
}

PeekFeed::PeekFeed(const DatabaseAddress& address, Slot& slot, Lsn position, Lsn confirmed)
    : connection_(address, Connection::Purpose::kReading),
      slot_(slot),
      position_(position),
      confirmed_(confirmed),
      stretch_bytes_(kFirstStretch) {
  connection_.EnlargeInputBuffer();
  connection_.Execute("SET work_mem = '192MB'");
  // A transaction that is spilt to files takes three times as long. The DBA's own limit stands.
  connection_.Execute(R"(SELECT set_config(name, '256MB', false) FROM pg_settings
                         WHERE name = 'logical_decoding_work_mem' AND source = 'default')");
}

Feed::Item PeekFeed::Next(Storage& storage) {
  if (state_ == State::kIdle) {
    StartPeek();
  }
  switch (state_) {
    case State::kDecoding:
    case State::kReceiving:
      return Receive(storage);
    case State::kEnded:
      return {.kind = Item::Kind::kEnd, .reached = position_};
    default:
      return {};
  }
}

void PeekFeed::Wait(Milliseconds timeout) {
  if (state_ == State::kPausing) {
    state_ = State::kIdle;
    return;
  }
  if (state_ == State::kEnded) {
    return;
  }
  connection_.WaitForInput(timeout);
  if (state_ == State::kDecoding && decoding_deadline_.Passed()) {
    GiveUp(kLongRest);
  }
}

void PeekFeed::GiveUp(std::chrono::seconds rest) {
  rest_ = rest;
  state_ = State::kEnded;
}

void PeekFeed::Confirm(Lsn lsn) {
  confirmed_ = lsn;
  // A commit record that straddles the end of a stretch is decoded with it.
  position_ = std::max(position_, lsn);
}

void PeekFeed::StartPeek() {
  SlotState slot = slot_.CheckReaches(position_);
  if (slot.confirmed < confirmed_) {
    slot_.Advance(confirmed_);
    slot = slot_.CheckReaches(position_);
  }
  const std::uint64_t repeat = Distance(slot.restart, position_);
  // The stream too must go over the log since the restart point, though only once.
  const bool has_much_left = Distance(position_, slot.log_end) > repeat;
  if (repeat > (seeks_commit_ ? kFurthestSeek : kLongestRepeat) ||
      (has_much_left && traffic_.SuitsStream(repeat))) {
    GiveUp(kShortRest);
    return;
  }
  const std::uint64_t length =
      seeks_commit_ ? kFurthestSeek - repeat : std::clamp(repeat, stretch_bytes_, kLongestStretch);
  // A short remainder joins this stretch, and saves a peek.
  const std::uint64_t remainder = seeks_commit_ ? 0 : length / 2;
  is_last_stretch_ = Distance(position_, slot.log_end) <= length + remainder;
  stretch_end_ = is_last_stretch_ ? slot.log_end : position_ + length;
  stretch_bytes_ = std::min(2 * stretch_bytes_, kUsualStretch);

  const std::string sql = fmt::format(
      R"(COPY (SELECT data FROM pg_logical_slot_peek_binary_changes(
           {}, '{}', {}, 'proto_version', '1', 'publication_names', {}))
         TO STDOUT (FORMAT binary))",
      Literal(slot_.Name()), FormatLsn(stretch_end_), seeks_commit_ ? "1" : "NULL",
      Literal(PublicationNames()));
  connection_.Check(PQsendQuery(connection_.Raw(), sql.c_str()));
  connection_.Flush();
  state_ = State::kDecoding;
  copy_began_ = false;
  traffic_ = {};
  decoding_deadline_ = Deadline((repeat > kFurthestSeek ? 2 : 1) * kDecodingPatience);
}

Feed::Item PeekFeed::Receive(Storage& storage) {
  if (state_ == State::kDecoding && !copy_began_) {
    if (PQisBusy(connection_.Raw()) != 0) {
      return {};
    }
    copy_began_ = connection_.NextResult().Status() == PGRES_COPY_OUT;
    if (!copy_began_) {
      return FinishPeek();
    }
  }
  Connection::CopyData data = connection_.TakeCopyData(storage);
  while (data.message.empty() && !data.ended) {
    if (state_ == State::kDecoding) {
      return {};
    }
    // A nap spares the server waking this reader for every few kilobytes.
    if (!connection_.WaitForInput(Milliseconds(0))) {
      Sleep(Milliseconds(1));
      connection_.WaitForInput(kDecodingPatience);
    }
    data = connection_.TakeCopyData(storage);
  }
  if (data.ended) {
    return FinishPeek();
  }

  MessageReader reader(data.message);
  if (state_ == State::kDecoding) {
    // Somebody else could have moved the slot until the server took it.
    slot_.CheckReaches(position_);
    CheckNoPublicationSkipped(connection_);
    state_ = State::kReceiving;
    reader.Bytes(kCopySignature.size() + sizeof(std::uint32_t));
    reader.Bytes(reader.Integer<std::uint32_t>());
  }
  const bool is_trailer = reader.Integer<std::uint16_t>() != 1;
  if (is_trailer) {
    return {.kind = Item::Kind::kProgress, .reached = stretch_end_};
  }
  const std::string_view message = reader.Bytes(reader.Integer<std::uint32_t>());
  traffic_.Add(message);
  if (const std::optional<Lsn> end = seeks_commit_ ? EndOfCommit(message) : std::nullopt) {
    // The server has stopped there.
    is_last_stretch_ = is_last_stretch_ && Distance(*end, stretch_end_) < kSmallestBacklog;
    stretch_end_ = *end;
  }
  return {.kind = Item::Kind::kMessage, .message = message};
}

Feed::Item PeekFeed::FinishPeek() {
  const Result result = connection_.FinishCommand();
  if (state_ == State::kDecoding) {
    // It may have hit a limit on temporary files. The stream has none, and reports a real fault.
    GiveUp(kLongRest);
    return {};
  }
  if (result.Failed()) {
    throw DecodingError(result);
  }
  position_ = std::max(position_, stretch_end_);
  if (is_last_stretch_) {
    state_ = State::kEnded;
  } else if (traffic_.messages == 0 && seeks_commit_) {
    GiveUp(kShortRest);
  } else {
    // This may be the inside of a huge transaction, which every further peek would decode again.
    seeks_commit_ = traffic_.messages == 0;
    // The pause lets the reader make this stretch durable, so that the slot can move past it.
    state_ = State::kPausing;
  }
  return {};
}

}  // namespace trailgate::postgres
