#include "db/source.h"

#include <algorithm>
#include <utility>

#include "base/stop.h"
#include "connectors/postgres/catalog_resolver.h"
#include "connectors/postgres/ddl/change_reader.h"
#include "connectors/postgres/inner_types.h"
#include "connectors/postgres/log_clock.h"
#include "connectors/postgres/mark_log.h"
#include "connectors/postgres/peek_feed.h"
#include "connectors/postgres/postgres.h"
#include "connectors/postgres/publications.h"
#include "connectors/postgres/stream_feed.h"

namespace trailgate::postgres {
namespace {

constexpr std::size_t kBatchBytes = std::size_t{1} << 20;
constexpr std::chrono::seconds kBacklogCheckInterval{1};
constexpr std::chrono::seconds kPublicationCheckInterval{5};
constexpr std::chrono::seconds kLongestRest{5};
constexpr Milliseconds kRestPoll{20};
// With a wait of a quarter of this, heartbeats are less than a second apart.
constexpr Milliseconds kClockInterval{750};
constexpr std::size_t kBusyStreamMessages = 20'000;

// Feeds one decoder from whichever route suits the backlog.
class PostgresSource : public Source {
 public:
  PostgresSource(DatabaseAddress address, SourceOptions options, Log& log)
      : address_(std::move(address)),
        options_(std::move(options)),
        connection_(address_, Connection::Purpose::kReading),
        slot_(connection_, options_.registration),
        watch_(connection_, options_, log),
        changes_(options_.tables.ddl ? std::make_unique<ChangeReader>(connection_, watch_)
                                     : nullptr),
        resolver_(connection_, watch_, changes_.get()) {}

  void Start(const SourcePosition& position) override {
    CheckSourceServer(connection_);
    const LogPosition resume = ParseToken(position.token);
    Connection replication(address_, Connection::Purpose::kReplication);
    LogPosition current = IdentifyLog(replication);
    CheckSameHistory(replication, current, resume);
    slot_.CheckReaches(resume.lsn);
    watch_.Start(resume.lsn);
    if (NoticeQueue* const notices = watch_.Notices()) {
      notices->ResumeAfter(position.csn);
    }

    current.lsn = resume.lsn;
    confirmed_ = resume.lsn;
    decoder_ = std::make_unique<Decoder>(resolver_, current, changes_.get());
  }

  ReadState Read(RecordBatch& batch, Milliseconds patience) override {
    batch.Clear();
    patience = std::min(patience, kClockInterval / 4);
    ReadState state = ReadState::kDrained;
    watch_.ReviewIfDue(clock_.LogEnd());
    if (next_publication_check_.Passed()) {
      CheckPublications(connection_);
      next_publication_check_ = Deadline(kPublicationCheckInterval);
    }
    if (IsRestingAfterBacklog()) {
      Sleep(std::min(patience, kRestPoll));
    } else {
      ChooseFeed();
      if (std::exchange(drained_, false)) {
        feed_->Wait(patience);
      }
      state = Fill(batch);
    }
    if (resolver_.HasMetComposites()) {
      RequirePresentFieldNames(connection_, batch);
    }
    watch_.InsertNotices(batch, decoder_->Boundary());
    AddHeartbeat(batch);
    return state;
  }

  void Acknowledge(const SourcePosition& position) override {
    confirmed_ = ParseToken(position.token).lsn;
    if (feed_ != nullptr) {
      feed_->Confirm(confirmed_);
    }
    if (NoticeQueue* const notices = watch_.Notices()) {
      notices->Acknowledge(position.csn);
    }
  }

  Csn CurrentEnd() override {
    watch_.Review();
    return MarkLogEnd(connection_) - 1;
  }

  std::uint64_t LastTransactionId() override { return LastEndedXid(connection_); }

  std::vector<ListedTable> ListTables() override { return watch_.Directory().Listed(); }

  std::string Site() override { return FactsWithSite(connection_).site; }

  void Close() override {
    const bool stream_confirms = feed_ != nullptr && peek_ == nullptr;
    CloseFeed();
    // Otherwise the next stream confirms it.
    if (!stream_confirms && PeekFeed::AdvancesSafely(connection_.Version())) {
      slot_.Advance(confirmed_);
    }
  }

 private:
  void AddHeartbeat(RecordBatch& batch) {
    const bool is_due = next_clock_reading_.Passed() && !decoder_->InTransaction();
    if (is_due) {
      next_clock_reading_ = Deadline(kClockInterval);
      clock_.Ask();
    }
    const Timestamp before = std::exchange(complete_at_, clock_.CompleteAt(decoder_->Position()));
    decoder_->AddHeartbeat(batch, complete_at_, is_due || complete_at_ != before);
  }

  // Starting the stream makes the server decode the end of the backlog again. While there is
  // nothing new to read, that can wait a moment, and leave a shared machine to Replicat.
  bool IsRestingAfterBacklog() {
    const Lsn position = decoder_->Position();
    return feed_ == nullptr && !rest_until_.Passed() &&
           slot_.CheckReaches(position).log_end <= position;
  }

  // One that sends little is no bottleneck, and may be deep in a huge transaction.
  [[nodiscard]] bool IsStreamTheLimit() const {
    return since_check_.messages >= kBusyStreamMessages;
  }

  void ChooseFeed() {
    const bool may_switch = peek_ == nullptr && next_backlog_check_.Passed() &&
                            (feed_ == nullptr || IsStreamTheLimit());
    if (decoder_->InTransaction() || (feed_ != nullptr && !may_switch)) {
      return;
    }
    const Lsn position = decoder_->Position();
    const bool peek =
        may_switch && PeekFeed::Suits(connection_.Version(), slot_.CheckReaches(position), position,
                                      since_check_);
    if (may_switch) {
      next_backlog_check_ = Deadline(kBacklogCheckInterval);
      since_check_ = {};
    }
    if (peek) {
      CloseFeed();
      auto feed = std::make_unique<PeekFeed>(address_, slot_, position, confirmed_);
      peek_ = feed.get();
      feed_ = std::move(feed);
    } else if (feed_ == nullptr) {
      slot_.WaitUntilReleased();
      if (std::exchange(peek_ended_, false)) {
        // The stream would go over the log since the restart point several times more slowly.
        // The first advance moves that point one step; the second, as far as it can go.
        slot_.Advance(confirmed_);
        slot_.Advance(confirmed_);
      }
      feed_ = std::make_unique<StreamFeed>(address_, slot_, position, confirmed_);
    }
  }

  ReadState Fill(RecordBatch& batch) {
    while (batch.storage.Bytes() < kBatchBytes) {
      const Feed::Item item = feed_->Next(batch.storage);
      switch (item.kind) {
        case Feed::Item::Kind::kMessage:
          decoder_->Decode(item.message, batch);
          since_check_.Add(item.message);
          break;
        case Feed::Item::Kind::kProgress:
          decoder_->Reached(item.reached);
          break;
        case Feed::Item::Kind::kNothingYet:
          drained_ = true;
          return ReadState::kDrained;
        case Feed::Item::Kind::kEnd:
          next_backlog_check_ = Deadline(peek_->RestAfterwards());
          since_check_ = {};
          peek_ended_ = true;
          rest_until_ = Deadline(kLongestRest);
          CloseFeed();
          return ReadState::kDrained;
      }
      // Under load a batch seldom ends between transactions, where alone the route can change.
      if (!decoder_->InTransaction() && batch.storage.Bytes() >= kBatchBytes / 2) {
        break;
      }
    }
    return ReadState::kMoreWaiting;
  }

  void CloseFeed() {
    if (feed_ != nullptr) {
      feed_->Close();
    }
    feed_.reset();
    peek_ = nullptr;
    drained_ = false;
    slot_.WaitUntilReleased();
  }

  DatabaseAddress address_;
  SourceOptions options_;
  Connection connection_;
  Slot slot_;
  TableWatch watch_;
  std::unique_ptr<ChangeReader> changes_;
  CatalogResolver resolver_;
  LogClock clock_{connection_};
  Deadline next_clock_reading_;
  Timestamp complete_at_;
  std::unique_ptr<Decoder> decoder_;
  std::unique_ptr<Feed> feed_;
  // The feed, while it is of this kind.
  const PeekFeed* peek_ = nullptr;
  bool peek_ended_ = false;
  bool drained_ = false;
  Lsn confirmed_ = 0;
  Deadline rest_until_;
  Deadline next_backlog_check_;
  Deadline next_publication_check_;
  Traffic since_check_;
};

}  // namespace

std::unique_ptr<Source> OpenSource(const DatabaseAddress& address, SourceOptions options,
                                   Log& log) {
  return std::make_unique<PostgresSource>(address, std::move(options), log);
}

}  // namespace trailgate::postgres
