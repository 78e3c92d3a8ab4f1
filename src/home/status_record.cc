#include "home/status_record.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/text.h"

namespace trailgate {
namespace {

// Seeds the checksum, so that a record of another layout is unreadable.
constexpr std::uint64_t kStatusLayout = 1;
constexpr std::size_t kSummedBytes = kStatusRecordBytes - sizeof(std::uint64_t);

struct StatusRecord {
  std::array<char, 64> group_id;
  std::uint32_t run;
  pid_t pid;
  RunState state;
  bool passed_start;
  Activity activity;
  Timestamp started;
  Timestamp published;
  Timestamp checkpointed;
  Timestamp first_started;
  Progress progress;
  std::uint64_t past_runs;
  std::array<PastRun, 10> history;
  std::array<char, 1500> detail;
  Csn skip_through;
};
static_assert(sizeof(StatusRecord) <= kSummedBytes && std::is_trivially_copyable_v<StatusRecord>);

std::uint64_t SumOfRecord(std::string_view bytes) {
  return XXH3_64bits_withSeed(bytes.data(), kSummedBytes, kStatusLayout);
}

void StoreText(std::string_view text, std::span<char> field) {
  std::ranges::copy(CutToBytes(text, field.size() - 1), field.begin());
}

std::string LoadText(std::span<const char> field) {
  return {field.data(), strnlen(field.data(), field.size())};
}

}  // namespace

std::string EncodeStatus(const Status& status) {
  StatusRecord record{.run = status.run,
                      .pid = status.pid,
                      .state = status.state,
                      .passed_start = status.passed_start,
                      .activity = status.activity,
                      .started = status.started,
                      .published = status.published,
                      .checkpointed = status.checkpointed,
                      .first_started = status.first_started,
                      .progress = status.progress,
                      .skip_through = status.skip_through};
  StoreText(status.group_id, record.group_id);
  StoreText(status.detail, record.detail);
  record.past_runs = std::min(status.history.size(), record.history.size());
  std::copy_n(status.history.begin(), record.past_runs, record.history.begin());

  std::string bytes(kStatusRecordBytes, '\0');
  std::memcpy(bytes.data(), &record, sizeof(record));
  const std::uint64_t sum = SumOfRecord(bytes);
  std::memcpy(&bytes[kSummedBytes], &sum, sizeof(sum));
  return bytes;
}

std::optional<Status> DecodeStatus(std::string_view bytes) {
  if (bytes.size() != kStatusRecordBytes) {
    return std::nullopt;
  }
  std::uint64_t sum = 0;
  std::memcpy(&sum, &bytes[kSummedBytes], sizeof(sum));
  StatusRecord record{};
  std::memcpy(&record, bytes.data(), sizeof(record));
  if (sum != SumOfRecord(bytes) || record.past_runs > record.history.size()) {
    return std::nullopt;
  }
  return Status{.group_id = LoadText(record.group_id),
                .run = record.run,
                .state = record.state,
                .passed_start = record.passed_start,
                .pid = record.pid,
                .started = record.started,
                .published = record.published,
                .progress = record.progress,
                .checkpointed = record.checkpointed,
                .first_started = record.first_started,
                .skip_through = record.skip_through,
                .activity = record.activity,
                .detail = LoadText(record.detail),
                .history = {record.history.begin(), record.history.begin() + record.past_runs}};
}

}  // namespace trailgate
