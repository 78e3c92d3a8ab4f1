#include "connectors/mysql/binlog/group_start.h"

#include <bit>

namespace trailgate::mysql::binlog {
namespace {

Timestamp CommitTime(std::uint64_t field) {
  // The top bit of the seven bytes says that another time follows.
  constexpr std::uint64_t kTimeBits = (std::uint64_t{1} << 55U) - 1;
  return Timestamp(std::chrono::microseconds(field & kTimeBits));
}

// Its lowest bits, up to the first zero, count the bytes after the first.
std::uint64_t ReadSerialized(Bytes& in) {
  const std::uint8_t first = in.Byte();
  const auto more = static_cast<unsigned>(std::countr_one(first));
  if (more == 8) {
    return in.Little(8);
  }
  return ((in.Little(more) << 8U) | first) >> (more + 1);
}

void ReadTaggedGtid(Bytes in, GroupStart& start) {
  enum Field : std::uint8_t { kUuid = 1, kNumber = 2, kTag = 3, kCommitTime = 6 };
  // The format's version, the size, and the last field that a reader must know.
  for (int skipped = 0; skipped < 3; ++skipped) {
    ReadSerialized(in);
  }
  for (std::uint64_t field = 0; field < kCommitTime;) {
    field = ReadSerialized(in);
    if (field == kUuid) {
      for (std::size_t byte = 0; byte < kUuidBytes; ++byte) {
        start.origin += static_cast<char>(ReadSerialized(in));
      }
    } else if (field == kNumber) {
      start.number = ReadSerialized(in) >> 1U;  // without the sign
    } else if (field == kTag) {
      start.origin += in.Take(ReadSerialized(in));
    } else if (field == kCommitTime) {
      start.commit_time = CommitTime(ReadSerialized(in));
    } else {
      ReadSerialized(in);
    }
  }
}

void ReadPlainGtid(Bytes in, bool is_anonymous, GroupStart& start) {
  constexpr std::size_t kLogicalClockBytes = 17;
  constexpr std::size_t kTimeBytes = 7;
  in.Take(1);
  const std::string_view uuid = in.Take(kUuidBytes);
  start.origin = is_anonymous ? "" : uuid;
  start.number = in.Little(8);
  if (in.Rest().size() >= kLogicalClockBytes + kTimeBytes) {
    in.Take(kLogicalClockBytes);
    start.commit_time = CommitTime(in.Little(kTimeBytes));
  }
}

}  // namespace

void ReadGroupStart(const Event& event, GroupStart& start) {
  constexpr std::uint8_t kStandsAlone = 1;
  start.origin.clear();
  start.number = 0;
  start.commit_time = {};
  start.opens_transaction = false;
  Bytes in(event.Body());
  if (event.type == EventType::kMariaGtid) {
    start.number = in.Little(8);
    start.origin = MariaOrigin(in.Little32(), event.server_id);
    start.opens_transaction = (in.Byte() & kStandsAlone) == 0;
  } else if (event.type == EventType::kTaggedGtid) {
    ReadTaggedGtid(in, start);
  } else {
    ReadPlainGtid(in, event.type == EventType::kAnonymousGtid, start);
  }
}

std::vector<MariaGtid> ReadGtidList(const Event& event) {
  constexpr std::uint32_t kCountBits = (1U << 28U) - 1;
  Bytes in(event.Body());
  std::vector<MariaGtid> gtids;
  for (std::uint32_t left = in.Little32() & kCountBits; left > 0; --left) {
    gtids.push_back({.domain = in.Little32(), .server = in.Little32(), .sequence = in.Little(8)});
  }
  return gtids;
}

}  // namespace trailgate::mysql::binlog
