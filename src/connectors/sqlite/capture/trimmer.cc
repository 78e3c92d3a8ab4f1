#include "connectors/sqlite/capture/trimmer.h"

#include "base/stop.h"
#include "connectors/sqlite/capture/change_log.h"

namespace trailgate::sqlite {
namespace {

constexpr std::size_t kBytesWorthTrimming = std::size_t{1} << 20U;
constexpr std::size_t kBytesThatMustBeTrimmed = std::size_t{32} << 20U;
constexpr std::chrono::seconds kQuietSpell{1};
constexpr std::chrono::seconds kTrimInterval{60};
// Without a write-ahead log, our waiting for the application's readers keeps new ones out.
constexpr Milliseconds kTrimPatience{20};

}  // namespace

Trimmer::Trimmer(const Database& database, std::string reader)
    : database_(database), reader_(std::move(reader)), overdue_(kTrimInterval) {}

void Trimmer::NoteWrites(std::size_t bytes) {
  bytes_ += bytes;
  quiet_ = Deadline(kQuietSpell);
}

void Trimmer::Acknowledge(std::int64_t id) {
  has_work_ = has_work_ || id > acknowledged_;
  acknowledged_ = id;
}

void Trimmer::TrimIfDue() {
  const bool is_convenient =
      quiet_.Passed() && (bytes_ >= kBytesWorthTrimming || overdue_.Passed());
  if (has_work_ && rested_.Passed() &&
      (is_under_way_ || is_convenient || bytes_ >= kBytesThatMustBeTrimmed)) {
    TryToTrim();
  }
}

void Trimmer::Finish() {
  while (TryToTrim() && has_work_) {
    Sleep(kRestBetweenWrites);
  }
}

bool Trimmer::TryToTrim() {
  bool trimmed = true;
  try {
    const Impatience impatience(database_, kTrimPatience);
    Transaction trimming(database_, Transaction::Mode::kWrite);
    const ChangeLog changes(database_);
    changes.Acknowledge(reader_, acknowledged_);
    const bool more_left = changes.TrimSome();
    trimming.Commit();
    has_work_ = more_left;
    is_under_way_ = more_left;
    bytes_ = 0;
    overdue_ = Deadline(kTrimInterval);
  } catch (const Error& error) {
    if (error.Code() != ErrorCode::kUnavailable) {
      throw;
    }
    trimmed = false;
  }
  rested_ = Deadline(kRestBetweenWrites);
  return trimmed;
}

}  // namespace trailgate::sqlite
