#include <fmt/core.h>

#include <ranges>
#include <set>
#include <utility>

#include "connectors/publish/sink.h"
#include "home/layout.h"

namespace trailgate::publish {
namespace {

constexpr Milliseconds kTendInterval{200};
// A crash in a backlog repeats the messages of about this long.
constexpr Milliseconds kLongestUnsaved{500};

class RefusingSession : public SqlSession {
 public:
  explicit RefusingSession(std::string name) : name_(std::move(name)) {}

  DatabaseFacts Facts() override { return {.name = name_}; }
  std::unique_ptr<PreparedCall> Prepare(const SqlCall& call) override { throw NoSql(call.where); }
  void Execute(const std::string& /*sql*/, const Location& where) override { throw NoSql(where); }

 private:
  [[nodiscard]] Error NoSql(const Location& where) const {
    return {ErrorCode::kNotSupported,
            fmt::format("SQLEXEC needs a database, and {} only takes messages", name_),
            "run the SQL in the Extract", where};
  }

  std::string name_;
};

bool IsSamePlace(const Checkpoint& left, const Checkpoint& right) {
  return left.position == right.position && left.changes_applied == right.changes_applied;
}

// Holds a transaction's messages back until it commits.
class PublishingTarget : public Target, public Publisher {
 public:
  PublishingTarget(std::unique_ptr<Sink> sink, std::string name)
      : sink_(std::move(sink)), session_(std::move(name)) {}

  ~PublishingTarget() override {
    try {
      SaveCommits();
      if (tended_) {
        sink_->Tend(*tended_, true);
      }
    } catch (const Error&) {
      // Nothing is lost, and the next run meets the same failure and reports it.
      return;
    }
  }

  Publisher* AsPublisher() override { return this; }

  std::unique_ptr<ChangeEncoder> EncoderFor(const PublishedTable& table) override {
    return sink_->EncoderFor(table);
  }

  bool HasPublished(const CheckpointKey& key, const TableName& table) override {
    SaveCommits();
    return SavedState(key).ReadBook().tables.contains(table);
  }

  void Tend(const CheckpointKey& key) override {
    if (next_tending_.Passed()) {
      next_tending_ = Deadline(kTendInterval);
      tended_ = key;
      sink_->Tend(key, false);
    }
  }

  std::vector<ListedTable> ListTables() override { return {}; }

  std::shared_ptr<const TargetTable> DescribeTable(const TableName& name) override {
    const auto table = std::make_shared<TargetTable>();
    table->name = name;
    table->is_published = true;
    return table;
  }

  DatabaseFacts Facts() override { return session_.Facts(); }
  SqlSession& Session() override { return session_; }

  [[nodiscard]] std::string Render(const WriteShape& /*shape*/,
                                   std::span<const Value> /*row*/) const override {
    return "";
  }

  TableName CreateCheckpointTable(const std::optional<TablePattern>& /*name*/) override {
    return {.name = std::string(kGroupFolder)};
  }

  void DropCheckpointTable(const TablePattern& /*name*/) override {
    throw Error(ErrorCode::kNotSupported, "a target of messages has no checkpoint table",
                "DELETE REPLICAT removes a checkpoint from the home");
  }

  void CreateCheckpoint(const CheckpointKey& key) override {
    SavedState state(key);
    if (!state.Exists()) {
      sink_->Prepare(state);
      state.Save();
    }
  }

  void DeleteCheckpoint(const CheckpointKey& key) override {
    try {
      sink_->Retire(key);
      sink_->Tend(key, true);
    } catch (const Error& error) {
      // Deleting the group is the way out of these.
      if (error.Code() != ErrorCode::kGap && error.Code() != ErrorCode::kDamaged) {
        throw;
      }
    }
    SavedState::Remove(key);
  }

  std::optional<Checkpoint> LoadCheckpoint(const CheckpointKey& key) override {
    SaveCommits();
    SavedState state(key);
    return state.Exists() ? std::optional(state.Reached().checkpoint) : std::nullopt;
  }

  void SyncEarlierCommits() override { SavedState::SyncEarlierSaves(); }

  std::optional<Refusal> Write(const WritePlan& plan) override {
    if (plan.messages != nullptr) {
      open_.messages.Add(std::static_pointer_cast<const Batch>(plan.messages));
    }
    return std::nullopt;
  }

  std::optional<Refusal> TryWrite(const WritePlan& plan) override { return Write(plan); }

  void AllowLazyCommit() override { open_.may_be_lazy = true; }

  void Commit(const CheckpointKey& key, const Checkpoint& expected,
              const Checkpoint& next) override {
    Move move = unsaved_.value_or(Move{key, expected});
    move.to = next;
    const bool may_be_lazy = open_.may_be_lazy && open_.loads.empty() && !move.due.Passed();
    if (may_be_lazy && sink_->SendAhead(WithNewTables({.key = key, .messages = open_.messages}))) {
      unsaved_ = std::move(move);
      open_ = {};
    } else {
      Deliver(DeliveryOf(move));
      unsaved_.reset();
    }
  }

  std::vector<TableLoad> ReadLoads(const CheckpointKey& key) override {
    SavedState state(key);
    const auto loads = std::views::values(state.ReadBook().loads);
    return {loads.begin(), loads.end()};
  }

  void CommitLoads(const CheckpointKey& key, std::span<const TableLoad> loads) override {
    SaveCommits();
    WriteLoads(key, {}, loads);
    Deliver({.key = key, .messages = open_.messages, .is_from_load = true});
  }

  void WriteLoads(const CheckpointKey& /*key*/, std::span<const TablePair> ended,
                  std::span<const TableLoad> loads) override {
    for (const TablePair& pair : ended) {
      open_.loads[pair] = std::nullopt;
    }
    for (const TableLoad& load : loads) {
      open_.loads[load.pair] = load;
    }
  }

  // SKIPTRANSACTION counts on the checkpoint's being just before the transaction that has failed.
  void Rollback() override {
    open_ = {};
    SaveCommits();
  }

 private:
  struct Transaction {
    Spool messages;
    // Empty for a record that is deleted.
    std::map<TablePair, std::optional<TableLoad>> loads;
    bool may_be_lazy = false;
  };

  // Of the checkpoint, by one commit or several.
  struct Move {
    CheckpointKey key;
    Checkpoint from;
    Checkpoint to;
    Deadline due{kLongestUnsaved};
  };

  static Error Fenced(const CheckpointKey& key) {
    return {ErrorCode::kFenced,
            fmt::format("the checkpoint of {} was moved or deleted while it ran", key.group_name),
            "see that only one process uses this home's dirchk, and start it again"};
  }

  [[nodiscard]] Delivery DeliveryOf(const Move& move) const {
    const auto move_checkpoint = [&move](SavedState& state) {
      if (!IsSamePlace(state.Reached().checkpoint, move.from)) {
        throw Fenced(move.key);
      }
      state.Reached().checkpoint = move.to;
    };
    return {.key = move.key,
            .messages = open_.messages,
            .is_whole = move.to.changes_applied == 0,
            .record = move_checkpoint};
  }

  // Makes the lazy commits durable, and leaves the open transaction as it is. Until that has
  // worked, each call fails, so that Replicat never goes on as if those commits had arrived.
  void SaveCommits() {
    if (unsaved_) {
      Transaction open = std::exchange(open_, {});
      Deliver(DeliveryOf(*unsaved_));
      unsaved_.reset();
      open_ = std::move(open);
    }
  }

  [[nodiscard]] Delivery WithNewTables(Delivery delivery) const {
    open_.messages.ForEachContents([&](const Contents& contents) {
      for (const Contents::Table& table : contents.tables) {
        if (!booked_.contains(table.name)) {
          delivery.new_tables.push_back(table.name);
        }
      }
    });
    return delivery;
  }

  // Adds the open transaction's own records to the delivery's.
  void Deliver(Delivery given) {
    Delivery delivery = WithNewTables(std::move(given));
    delivery.record = [&, record_more = std::move(delivery.record)](SavedState& state) {
      if (!state.Exists()) {
        throw Fenced(delivery.key);
      }
      if (record_more) {
        record_more(state);
      }
      state.NoteTables(delivery.new_tables);
      RecordLoads(state);
    };
    sink_->Deliver(delivery);
    booked_.insert(delivery.new_tables.begin(), delivery.new_tables.end());
    open_ = {};
  }

  void RecordLoads(SavedState& state) const {
    for (const auto& entry : open_.loads) {
      if (const std::optional<TableLoad>& load = entry.second) {
        state.ChangeBook().loads[entry.first] = *load;
      } else {
        state.ChangeBook().loads.erase(entry.first);
      }
    }
  }

  std::unique_ptr<Sink> sink_;
  RefusingSession session_;
  Transaction open_;
  // By the lazy commits since the state was last saved.
  std::optional<Move> unsaved_;
  // The book lists these.
  std::set<TableName> booked_;
  // Set if this is the running Replicat's target.
  std::optional<CheckpointKey> tended_;
  Deadline next_tending_;
};

}  // namespace

std::unique_ptr<Target> MakeTarget(std::unique_ptr<Sink> sink, std::string name) {
  return std::make_unique<PublishingTarget>(std::move(sink), std::move(name));
}

}  // namespace trailgate::publish
