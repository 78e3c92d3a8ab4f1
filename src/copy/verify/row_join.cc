#include "copy/verify/row_join.h"

#include <map>
#include <unordered_map>

#include "base/stop.h"

namespace trailgate::verify {
namespace {

constexpr unsigned kLaneBits = 6;
constexpr std::size_t kLanes = std::size_t{1} << kLaneBits;
constexpr unsigned kDeepestSplit = 9;
constexpr std::size_t kBytesForEachKey = 256;
constexpr std::size_t kMostRowsOfOneKey = 10'000;

constexpr std::uint8_t kExpectedTag = 0;
constexpr std::uint8_t kFoundTag = 1;
constexpr std::uint8_t kInFlightTag = 2;

// From the high end, since the low bits have chosen the buckets that are read.
std::size_t LaneOf(std::uint64_t hash, unsigned depth) {
  return (hash << (kLaneBits * depth)) >> (64 - kLaneBits);
}

// All that is known of the keys with one hash, of which there is nearly always one.
struct Slot {
  bool in_flight = false;
  std::map<std::string, std::unique_ptr<KeyRows>> keys;
};

}  // namespace

RowJoin::RowJoin(const Subject& subject, std::size_t memory)
    : subject_(subject), memory_(memory), spool_(std::make_shared<Spool>(kLanes)) {}

void RowJoin::AddExpected(std::uint64_t key_hash, Row row) {
  spool_->Add(LaneOf(key_hash, 0), {kExpectedTag, key_hash, row});
}

void RowJoin::AddFound(std::uint64_t key_hash, Row row) {
  spool_->Add(LaneOf(key_hash, 0), {kFoundTag, key_hash, row});
}

void RowJoin::AddInFlight(std::uint64_t key_hash) {
  spool_->Add(LaneOf(key_hash, 0), {kInFlightTag, key_hash, {}});
}

void RowJoin::Run(const MakeKeyRows& make, const DifferenceSink& take) {
  std::vector<Part> parts;
  const auto add_lanes = [&](const std::shared_ptr<Spool>& spool, unsigned depth) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      parts.push_back({spool, lane, depth});
    }
  };
  add_lanes(spool_, 0);
  while (!parts.empty()) {
    ThrowIfStopRequested();
    const Part part = std::move(parts.back());
    parts.pop_back();
    if (JoinPart(part, make, take)) {
      continue;
    }
    const auto finer = std::make_shared<Spool>(kLanes, Spool::kDefaultMemory / 4);
    part.spool->Read(part.lane, [&](const Spool::Entry& entry) {
      finer->Add(LaneOf(entry.number, part.depth + 1), entry);
      return true;
    });
    add_lanes(finer, part.depth + 1);
  }
}

bool RowJoin::JoinPart(const Part& part, const MakeKeyRows& make, const DifferenceSink& take) {
  RowJudge judge(subject_);
  std::unordered_map<std::uint64_t, Slot> slots;
  std::size_t bytes = 0;
  const auto fits = [&] {
    return bytes + (slots.size() * kBytesForEachKey) <= memory_ || slots.size() <= 1 ||
           part.depth == kDeepestSplit;
  };
  part.spool->Read(part.lane, [&](const Spool::Entry& entry) {
    Slot& slot = slots[entry.number];
    if (entry.tag == kInFlightTag) {
      slot.in_flight = true;
      return fits();
    }
    const auto [known, is_new] = slot.keys.try_emplace(judge.Key(entry.values));
    if (is_new) {
      known->second = make();
      bytes += known->first.size();
    }
    KeyRows& rows = *known->second;
    bytes -= rows.Bytes();
    entry.tag == kExpectedTag ? rows.AddExpected(entry.values) : rows.AddFound(entry.values);
    bytes += rows.Bytes();
    if (rows.Count() > kMostRowsOfOneKey) {
      throw Error(ErrorCode::kNotSupported, "over 10000 different rows have one key",
                  "name a key that tells its rows apart with KEYCOLS");
    }
    return fits();
  });
  if (!fits()) {
    return false;
  }
  for (auto& [hash, slot] : slots) {
    const DifferenceSink mark = [&take, in_flight = slot.in_flight](Difference difference) {
      difference.in_flight = in_flight;
      take(difference);
    };
    for (auto& [key, rows] : slot.keys) {
      rows->Judge(mark);
    }
  }
  return true;
}

}  // namespace trailgate::verify
