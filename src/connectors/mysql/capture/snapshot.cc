#include "db/snapshot.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/mysql/capture/group_reader.h"
#include "connectors/mysql/capture/resumption.h"
#include "connectors/mysql/capture/server_log.h"
#include "connectors/mysql/capture/view_position.h"
#include "connectors/mysql/doors.h"

namespace trailgate::mysql {
namespace {

// Such a table is read as it is now. Its changes are logged before a reader can see them, so a
// log that has none since the snapshot shows that it has stood still.
void RequireUnchanged(Connection& connection, const binlog::LogPlace& since,
                      const TableName& table) {
  bool is_changed = false;
  const auto notice = [&](std::string_view schema, std::string_view name) {
    is_changed = is_changed || (schema == table.schema && name == table.name);
    return false;
  };
  const binlog::LogPlace end = ReadLogEnd(connection);
  if (since.Precedes(end)) {
    GroupReader(connection, {.place = since}, {.wants = notice}).SkipTo(end);
  }
  if (is_changed) {
    throw Error(
        ErrorCode::kNotSupported,
        fmt::format("table {} changed while it was being read, and its engine has no snapshots",
                    ToString(table)),
        fmt::format("pause its writers and try again, or ALTER TABLE {} ENGINE = InnoDB",
                    Identifier(table)));
  }
}

class MysqlSnapshot : public Snapshot {
 public:
  MysqlSnapshot(const DatabaseAddress& address, const SnapshotOptions& options, Log& log)
      : address_(address), reference_(options.reference) {
    // Only the log can tell that two views are the same.
    const std::size_t count = options.positioned ? std::max<std::size_t>(options.readers, 1) : 1;
    while (readers_.size() < count) {
      readers_.push_back(std::make_unique<ViewReader>(address));
    }
    if (options.positioned) {
      Position(address, options, log);
    } else {
      readers_.front()->StartOpening();
      readers_.front()->FinishOpening();
    }
    time_ = ReadServerTime(readers_.front()->Session());
  }

  [[nodiscard]] Csn At() const override { return at_; }
  [[nodiscard]] Timestamp Time() const override { return time_; }
  [[nodiscard]] std::size_t ReaderCount() const override { return readers_.size(); }
  SnapshotReader& Reader(std::size_t index) override { return *readers_.at(index); }

  // A position in an earlier log says nothing of the Extract that reads this one.
  [[nodiscard]] bool MayCountOtherwise() const override try {
    if (reference_) {
      Connection control(address_);
      std::ignore = ResumeHere(control, binlog::LogPosition::From(*reference_));
    }
    return !reference_;
  } catch (const Error& error) {
    if (error.Code() != ErrorCode::kGap) {
      throw;
    }
    return true;
  }

 private:
  void Position(const DatabaseAddress& address, const SnapshotOptions& options, Log& log) {
    Connection control(address);
    binlog::LogPosition reference{.naming = ReadNaming(control)};
    if (options.reference) {
      reference = binlog::LogPosition::From(*options.reference);
    }
    binlog::LogPosition position =
        OpenPositionedViews(control, reference.naming, readers_, options.patience, log);
    position.CountAs(reference);
    at_ = position.ToCsn();
    for (const std::unique_ptr<ViewReader>& reader : readers_) {
      reader->AfterUnprotectedRead(
          [&session = reader->Session(), since = position.place](const TableName& table) {
            RequireUnchanged(session, since, table);
          });
    }
  }

  DatabaseAddress address_;
  std::optional<SourcePosition> reference_;
  ViewReaders readers_;
  Csn at_ = 0;
  Timestamp time_;
};

}  // namespace

std::unique_ptr<Snapshot> OpenSnapshot(const DatabaseAddress& address,
                                       const SnapshotOptions& options, Log& log) {
  return std::make_unique<MysqlSnapshot>(address, options, log);
}

}  // namespace trailgate::mysql
