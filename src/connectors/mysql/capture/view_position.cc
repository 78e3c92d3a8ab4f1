#include "connectors/mysql/capture/view_position.h"

#include <algorithm>

#include "base/stop.h"
#include "connectors/mysql/capture/commit_window.h"
#include "connectors/mysql/capture/group_reader.h"
#include "connectors/mysql/capture/server_log.h"

namespace trailgate::mysql {
namespace {

using binlog::LogPlace;
using binlog::LogPosition;

constexpr std::size_t kWindowGroupBytes = std::size_t{4} << 20;
// For so many tries, it is worth another to get all readers to agree.
constexpr int kTriesForAllReaders = 10;
constexpr Milliseconds kPauseBetweenTries{5};
constexpr std::chrono::seconds kPatienceBeforeLocking{5};

class ViewPlacer {
 public:
  ViewPlacer(Connection& control, binlog::Naming naming, ViewReaders& readers, Log& log)
      : control_(control),
        readers_(readers),
        log_(log),
        tables_(control, EveryTable(), {}, log),
        walker_(
            control, FindLogEnd(control, naming),
            {.wants = [this](std::string_view schema,
                             std::string_view table) { return tables_.MayCapture(schema, table); },
             .keep_bytes = kWindowGroupBytes}) {}

  LogPosition Run(std::optional<Milliseconds> patience) {
    const Deadline give_up(patience.value_or(Milliseconds(0)));
    const bool is_told = !control_.Execute("SHOW STATUS LIKE 'Binlog_snapshot_file'").Empty();
    Deadline lock_at(kPatienceBeforeLocking);
    for (;; ++tries_) {
      std::optional<LogPosition> position = is_told ? TryAsking() : TryComparing();
      if (!position && !is_told && lock_at.Passed()) {
        position = TryLocking();
        lock_at = Deadline(kPatienceBeforeLocking);
      }
      if (position) {
        return *position;
      }
      if (patience && give_up.Passed()) {
        throw Error(ErrorCode::kUnavailable,
                    "the source is too busy to tell where in its log a snapshot stands",
                    "pause its writers for a moment");
      }
      Sleep(kPauseBetweenTries);
    }
  }

 private:
  void OpenViews() {
    std::ranges::for_each(readers_, &ViewReader::StartOpening);
    std::ranges::for_each(readers_, &ViewReader::FinishOpening);
  }

  // Keeps the readers that agree with the first. Returns false if it is better to try again.
  bool KeepAgreeing(const std::function<bool(ViewReader&)>& agrees) {
    const auto others = std::partition(readers_.begin() + 1, readers_.end(),
                                       [&](const auto& reader) { return agrees(*reader); });
    if (others != readers_.end() && tries_ < kTriesForAllReaders) {
      return false;
    }
    readers_.erase(others, readers_.end());
    return true;
  }

  static LogPlace ToldPlace(ViewReader& reader) {
    const Result status = reader.Session().Execute("SHOW STATUS LIKE 'Binlog_snapshot_%'");
    LogPlace place;
    for (const ResultRow& row : status.Rows()) {
      if (row.Text("Variable_name") == "Binlog_snapshot_file") {
        place.file = binlog::FileNumber(row.Text("Value"));
      } else if (row.Text("Variable_name") == "Binlog_snapshot_position") {
        place.offset = row.Integer("Value");
      }
    }
    return place;
  }

  // MariaDB and Percona Server say where each view stands.
  std::optional<LogPosition> TryAsking() {
    OpenViews();
    const LogPlace place = ToldPlace(*readers_.front());
    const auto agrees = [&](ViewReader& reader) {
      const LogPlace other = ToldPlace(reader);
      return !other.Precedes(place) && !place.Precedes(other);
    };
    if (place.Precedes(walker_.Position().place) || !KeepAgreeing(agrees)) {
      return std::nullopt;
    }
    return WalkTo(place);
  }

  std::optional<LogPosition> TryComparing() {
    walker_.SkipTo(ReadLogEnd(control_));
    const LogPlace before = ReadLogEnd(control_);
    const bool is_settled = HasNothingInFlight();
    OpenViews();
    const LogPlace after = ReadLogEnd(control_);
    if (is_settled && !before.Precedes(after)) {
      return WalkTo(after);
    }
    if (ReadGlobal(control_, "binlog_order_commits") != "1") {
      return std::nullopt;
    }
    CommitWindow window(control_, tables_, walker_.Position());
    if (!Fill(window, before, after)) {
      return std::nullopt;
    }
    const std::optional<std::size_t> shown = window.Locate(*readers_.front(), is_settled);
    if (!shown || !KeepAgreeing([&](ViewReader& reader) {
          return window.Locate(reader, is_settled) == shown;
        })) {
      return std::nullopt;
    }
    return window.After(*shown);
  }

  bool Fill(CommitWindow& window, const LogPlace& before, const LogPlace& after) try {
    while (const binlog::EventGroup* const group = walker_.NextUpTo(after)) {
      if (!window.Add(*group, walker_.Position(), group->place.Precedes(before))) {
        return false;
      }
    }
    return true;
  } catch (const Error& error) {
    // A table that nobody may want to capture.
    if (error.Code() != ErrorCode::kNotSupported) {
      throw;
    }
    return false;
  }

  // A transaction owns its GTID, or the lack of one, from before it is logged until it has
  // committed.
  bool HasNothingInFlight() {
    const Result anonymous =
        control_.Execute("SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'");
    return !anonymous.First().Flag("Value") && ReadGlobal(control_, "gtid_owned").empty();
  }

  // The last resort, since every writer waits for it.
  std::optional<LogPosition> TryLocking() {
    Connection locker(control_.Address());
    const Result lock = locker.Try("SET lock_wait_timeout = 1; FLUSH TABLES WITH READ LOCK");
    if (lock.Failed()) {
      if (!std::exchange(has_warned_, true)) {
        log_.Warning(
            "A snapshot is waiting for a moment without commits, as the busy tables have no keys "
            "that tell where it stands. With RELOAD granted, it would take a brief lock instead.");
      }
      return std::nullopt;
    }
    OpenViews();
    const LogPlace place = ReadLogEnd(control_);
    locker.Execute("UNLOCK TABLES");
    return WalkTo(place);
  }

  LogPosition WalkTo(const LogPlace& place) {
    walker_.SkipTo(place);
    return walker_.Position();
  }

  Connection& control_;
  ViewReaders& readers_;
  Log& log_;
  CapturedTables tables_;
  GroupReader walker_;
  int tries_ = 0;
  bool has_warned_ = false;
};

}  // namespace

LogPosition OpenPositionedViews(Connection& control, binlog::Naming naming, ViewReaders& readers,
                                std::optional<Milliseconds> patience, Log& log) {
  return ViewPlacer(control, naming, readers, log).Run(patience);
}

}  // namespace trailgate::mysql
