#include "db/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "connectors/mysql/capture/captured_tables.h"
#include "connectors/mysql/capture/logged_queries.h"
#include "connectors/mysql/capture/prepared.h"
#include "connectors/mysql/capture/requirements.h"
#include "connectors/mysql/capture/resumption.h"
#include "connectors/mysql/capture/server_log.h"
#include "connectors/mysql/capture/unlogged_defaults.h"
#include "connectors/mysql/doors.h"
#include "connectors/mysql/target/mark_writer.h"

namespace trailgate::mysql {
namespace {

constexpr std::size_t kSourceBatchBytes = std::size_t{1} << 20;
// Ends a batch even if nothing in the log is wanted.
constexpr std::size_t kEventsPerBatch = 20'000;
// A larger transaction is read twice.
constexpr std::size_t kKeptGroupBytes = std::size_t{16} << 20;
// With a wait of a quarter of this, heartbeats are less than a second apart.
constexpr Milliseconds kClockInterval{750};

class MysqlSource : public Source {
 public:
  MysqlSource(const DatabaseAddress& address, SourceOptions options, Log& log)
      : connection_(address),
        options_(std::move(options)),
        tables_(connection_, options_.tables, options_.notes_file, log),
        decoder_(tables_),
        defaults_(connection_),
        prepared_(connection_, ReaderOptions(false)) {}

  void Start(const SourcePosition& position) override {
    RequireSettings(connection_, tables_.Catalog().Selected(options_.tables));
    binlog::LogPosition start = ResumeHere(connection_, binlog::LogPosition::From(position));
    tables_.Start(start, binlog::LogPosition::NotesIn(position));
    decoder_.Marks().Restore(tables_.AwaitedMarks());
    const bool by_gtid = start.naming != binlog::Naming::kByPlace;
    reader_ = std::make_unique<GroupReader>(connection_, std::move(start), ReaderOptions(by_gtid));
    tables_.Tracker().Accompany(reader_->Position());
    // A refusal comes in place of the first events.
    while (reader_->Advance(kClockInterval) == GroupReader::Step::kNothingYet) {
    }
    reported_ = position.csn;
  }

  ReadState Read(RecordBatch& batch, Milliseconds patience) override {
    batch.Clear();
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    ReadState state = ReadState::kMoreWaiting;
    try {
      state = Fill(batch, std::min(patience, kClockInterval / 4));
    } catch (const Error&) {
      // AFTERCSN would pass over the transactions before this one too, so they go out first.
      failure_ = std::current_exception();
      return ReadState::kDrained;
    }
    if (!events_) {
      tables_.Refresh(reader_->Position(), state == ReadState::kDrained);
      AddHeartbeat(batch);
    }
    return state;
  }

  // The server keeps its log by age, whoever has read it.
  void Acknowledge(const SourcePosition& position) override {
    tables_.Tracker().Acknowledge(position);
  }

  Csn CurrentEnd() override { return FindCommittedEnd(connection_, reader_->Position()); }

  std::vector<ListedTable> ListTables() override {
    std::vector<ListedTable> listed;
    for (const CatalogTable& table : SourceCatalog(connection_).Selected(EveryTable())) {
      listed.push_back(table.listed);
    }
    return listed;
  }

  std::string Site() override { return FactsWithSite(connection_).site; }

  void Close() override {
    events_.reset();
    reader_.reset();
  }

 private:
  struct ClockReading {
    Timestamp time;
    Csn end = 0;
  };

  GroupReader::Options ReaderOptions(bool by_gtid) {
    return {by_gtid,
            [this](std::string_view schema, std::string_view table) {
              return tables_.MayCapture(schema, table) || binlog::IsNamedAsMarkTable(schema, table);
            },
            kKeptGroupBytes};
  }

  ReadState Fill(RecordBatch& batch, Milliseconds patience) {
    binlog::TextArena arena(batch.storage);
    for (std::size_t count = 0;
         count < kEventsPerBatch && batch.storage.Bytes() < kSourceBatchBytes; ++count) {
      if (events_) {
        const std::size_t earlier = batch.records.size();
        PlacingErrors([&] { DecodeNext(*events_, batch, arena); });
        RequireKnownKeys(std::span(batch.records).subspan(earlier));
        continue;
      }
      const GroupReader::Step step = reader_->Advance(count == 0 ? patience : Milliseconds(0));
      if (step == GroupReader::Step::kNothingYet) {
        return ReadState::kDrained;
      }
      if (step == GroupReader::Step::kGroup) {
        RequireNewGtid();
        PlacingErrors([&] { Open(reader_->Group()); });
      }
    }
    return ReadState::kMoreWaiting;
  }

  void RequireNewGtid() {
    if (!reader_->HasNewGtid()) {
      throw Error(ErrorCode::kGap,
                  fmt::format("the transaction at {} has no GTID, or one that its server has used "
                              "or passed already",
                              ToString(reader_->Group().place)),
                  "keep the server from using one again; then add the Extract again, and load its "
                  "tables anew");
    }
  }

  void Open(binlog::EventGroup& group) {
    using enum binlog::EventGroup::Ending;
    if (group.ending == kXaPrepare || group.ending == kXaRollback) {
      prepared_.Note(group);
      return;
    }
    const Csn csn = reader_->Position().ToCsn();
    if (csn <= options_.skip_through) {
      tables_.Enter(csn, group);
      PassOver(group);
      prepared_.Note(group);
      return;
    }
    if (group.is_incident) {
      throw Error(ErrorCode::kGap, "the server wrote that it could not log some changes",
                  "see its error log, and load the tables anew");
    }
    if (group.ending == kXaCommit) {
      committed_xa_ = prepared_.Take(group);
    }
    const binlog::EventGroup& changes = group.ending == kXaCommit ? committed_xa_ : group;
    if (changes.is_wanted && changes.has_unclear_rollback) {
      throw Error(ErrorCode::kNotSupported,
                  "ROLLBACK TO names a savepoint that may or may not be another, which differs "
                  "from it only in letters outside ASCII",
                  "name savepoints in ASCII; pass over it, and then run RELOAD TABLE for the "
                  "tables that it changed");
    }
    if (changes.is_wanted) {
      tables_.Enter(csn, changes);
      decoder_.Begin(changes,
                     {.csn = csn,
                      .commit_time = group.start.commit_time,
                      .transaction_id = group.start.origin.empty() ? csn : group.start.number});
      events_.emplace(connection_, changes);
    }
  }

  void PassOver(const binlog::EventGroup& group) {
    if (group.is_kept) {
      ForEachQuery(connection_, group,
                   [&](const binlog::Query& query) { tables_.PassOver(query); });
    }
  }

  // The rows of one event have one table and one operation.
  void RequireKnownKeys(std::span<const Record> decoded) {
    const auto* const row = decoded.empty() ? nullptr : std::get_if<RowRecord>(&decoded.back());
    if (row != nullptr && row->operation != Operation::kInsert && !row->schema->skips_cascades) {
      tables_.RequireKnownKeys();
    }
  }

  void DecodeNext(GroupEvents& events, RecordBatch& batch, binlog::TextArena& arena) {
    if (const binlog::Event* const event = events.Next()) {
      const std::size_t earlier = batch.records.size();
      decoder_.Decode(*event, batch, arena);
      defaults_.KeepTo(tables_.Generation());
      defaults_.Fill(std::span(batch.records).subspan(earlier), reader_->Position().place,
                     batch.storage);
      return;
    }
    events_.reset();
    if (decoder_.HasChanges()) {
      const std::string_view token = Report(batch);
      batch.records.emplace_back(CommitRecord{.csn = reported_, .resume_token = token});
    }
  }

  // Says which transaction cannot be captured, and how to get past it.
  void PlacingErrors(const auto& work) try { work(); } catch (const Error& error) {
    const ErrorCode code = error.Code();
    if (code != ErrorCode::kNotSupported && code != ErrorCode::kDamaged &&
        code != ErrorCode::kGap) {
      throw;
    }
    const Csn csn = reader_->Position().ToCsn();
    throw Error(
        code,
        fmt::format("{} (CSN {}, at {})", error.Cause(), csn, ToString(reader_->Group().place)),
        fmt::format("{}. START EXTRACT with AFTERCSN {} passes over this transaction",
                    error.Remedy(), csn));
  }

  // The log is complete up to a time once the end that it had then has been read. The oldest
  // reading is kept until then, as under load each new one is ahead of the reader.
  void AddHeartbeat(RecordBatch& batch) {
    const bool is_due = next_reading_.Passed();
    if (is_due) {
      next_reading_ = Deadline(kClockInterval);
      RequireNonePurged(connection_, reader_->Position());
      if (!unreached_) {
        unreached_ = {ReadServerTime(connection_), CurrentEnd()};
      }
    }
    const Csn csn = reader_->Position().ToCsn();
    Timestamp complete_at;
    if (unreached_ && unreached_->end <= csn) {
      complete_at = unreached_->time;
      unreached_.reset();
    }
    if (is_due || csn > reported_ || complete_at != Timestamp()) {
      batch.records.emplace_back(
          HeartbeatRecord{.csn = csn, .resume_token = Report(batch), .time = complete_at});
    }
  }

  std::string_view Report(RecordBatch& batch) {
    reported_ = reader_->Position().ToCsn();
    token_.clear();
    tables_.AwaitedMarks() = decoder_.Marks().Save();
    reader_->Position().AppendToken(token_, tables_.Notes());
    return batch.storage.Copy(token_);
  }

  Connection connection_;
  SourceOptions options_;
  CapturedTables tables_;
  binlog::ChangeDecoder decoder_;
  UnloggedDefaults defaults_;
  PreparedTransactions prepared_;
  std::unique_ptr<GroupReader> reader_;
  binlog::EventGroup committed_xa_;
  // While a transaction is being decoded.
  std::optional<GroupEvents> events_;
  std::exception_ptr failure_;
  Csn reported_ = 0;
  std::string token_;
  Deadline next_reading_;
  std::optional<ClockReading> unreached_;
};

}  // namespace

std::unique_ptr<Source> OpenSource(const DatabaseAddress& address, SourceOptions options,
                                   Log& log) {
  return std::make_unique<MysqlSource>(address, std::move(options), log);
}

}  // namespace trailgate::mysql
