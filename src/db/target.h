#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/clock.h"
#include "db/catalog.h"
#include "db/database_facts.h"
#include "db/path_note.h"
#include "db/sql_session.h"
#include "db/table_load.h"
#include "db/write_plan.h"
#include "model/pattern.h"
#include "model/position.h"

namespace trailgate {

// How far a Replicat has applied its trail.
struct Checkpoint {
  // Empty until something has been read.
  std::string trail_id;
  TrailPosition position;
  // Of the last transaction before `position`.
  Csn csn = 0;
  Timestamp commit_time;
  // Changes of the transaction after `position` that MAXTRANSOPS has had committed already.
  std::uint64_t changes_applied = 0;
};

// Where one Replicat's checkpoint is stored.
struct CheckpointKey {
  TableName table;
  std::string group_name;
  std::string group_id;
};

// The arguments of a Target::Commit() that is about to come.
struct ComingCommit {
  const CheckpointKey* key = nullptr;
  Checkpoint expected;
  Checkpoint next;
  // AllowLazyCommit() will come before it.
  bool is_lazy = false;
};

struct CheckpointTable {
  TableName name;
  // Those that have a checkpoint in it, in order.
  std::vector<std::string> groups;
};

struct Marking {
  // Target::Mark() has an effect.
  bool shows = false;
  // Why the login may write no marks, or only unproven ones.
  std::optional<Error> hindrance;
};

class SchemaWriter;

// A database that Replicat writes to. Used by one thread at a time. Failures are thrown as Error;
// after kUnavailable, open a new one. Its triggers and cascades stay off for these writes.
class Target : public Catalog {
 public:
  [[nodiscard]] virtual DatabaseFacts Facts() = 0;

  // Creates the checkpoint table unless it exists, and returns its stored name.
  // Without `name`, the connector chooses a place where the login may write.
  virtual TableName CreateCheckpointTable(const std::optional<TablePattern>& name) = 0;

  // The table that CreateCheckpointTable() would return, if it exists. Changes nothing.
  [[nodiscard]] virtual std::optional<CheckpointTable> FindCheckpointTable(
      const std::optional<TablePattern>& /*name*/) {
    return std::nullopt;
  }

  // Throws kInUse while the table holds a checkpoint.
  virtual void DropCheckpointTable(const TablePattern& name) = 0;

  // Stores a checkpoint at the start of the trail, unless `key` has one.
  virtual void CreateCheckpoint(const CheckpointKey& key) = 0;

  virtual void DeleteCheckpoint(const CheckpointKey& key) = 0;

  // Waits for a commit that a dead process left under way. Empty if the row or table is gone.
  [[nodiscard]] virtual std::optional<Checkpoint> LoadCheckpoint(const CheckpointKey& key) = 0;

  // Makes durable any commit that a dead process left visible but unsynced, since the trail is
  // purged up to the checkpoint that is found. Call it between transactions.
  virtual void SyncEarlierCommits() {}

  // Writes into the open transaction, beginning one if need be. `plan` is borrowed only for the
  // call. After a refusal, only Rollback() may follow.
  [[nodiscard]] virtual std::optional<Refusal> Write(const WritePlan& plan) = 0;

  // Like Write(), when nothing but that commit will follow. The checkpoint may then travel with
  // the rows, which saves a round trip.
  [[nodiscard]] virtual std::optional<Refusal> WriteLast(const WritePlan& plan,
                                                         const ComingCommit& /*commit*/) {
    return Write(plan);
  }

  // Like Write(), but after a refusal nothing of `plan` is written, and the transaction goes on.
  [[nodiscard]] virtual std::optional<Refusal> TryWrite(const WritePlan& plan) = 0;

  // Hands over each row that has the values of `key` in the columns that `shape` matches, as the
  // open transaction sees it. A row has every column, and lasts only for that call.
  using RowTaker = std::function<void(std::span<const Value> row)>;
  virtual void ReadRows(const WriteShape& shape, std::span<const Value> /*key*/,
                        const RowTaker& /*take*/) {
    throw Error(ErrorCode::kNotSupported, ToString(shape.table->name) + " cannot be read back",
                "name a database as the target");
  }

  // The same for many keys, which stand end to end and hold no NULL. Nobody else can change the
  // rows that it finds until the transaction ends, and it begins one if need be.
  // `written` says how its values are supplied, for a table that does not know their types.
  virtual void LockRows(const WriteShape& shape, std::span<const Value> /*keys*/,
                        std::span<const WrittenColumn> /*written*/, const RowTaker& /*take*/) {
    throw Error(ErrorCode::kNotSupported, ToString(shape.table->name) + " cannot be read back",
                "name a database as the target");
  }

  // Between transactions: creates the table of db/conflict_table.h beside the checkpoint's, unless
  // it exists, and describes it. Null if nothing is really written, so that nothing can conflict.
  [[nodiscard]] virtual std::shared_ptr<const TargetTable> OpenConflictTable(
      const CheckpointKey& /*key*/) {
    throw Error(ErrorCode::kNotSupported,
                "this target has no rows that a change could conflict with",
                "remove COMPARECOLS and RESOLVECONFLICT");
  }

  // Hands over kRecalledConflictColumns of that table's latest rows, oldest first.
  virtual void ReadLatestConflicts(const TargetTable& /*table*/, const RowTaker& /*take*/) {}

  // Whether an Extract takes the table's changes. Empty if the engine cannot tell.
  [[nodiscard]] virtual std::optional<bool> IsCaptured(const TargetTable& /*table*/) {
    return std::nullopt;
  }

  // SQL that a person can read and run to write one row, up to its semicolon. Any thread may ask.
  [[nodiscard]] virtual std::string Render(const WriteShape& shape,
                                           std::span<const Value> row) const = 0;

  // For a column of type kOther, between transactions: gives each value the text in which it would
  // come back after being written. One that would be refused stays as it is.
  virtual void Respell(const TargetTable& /*table*/, const WrittenColumn& /*column*/,
                       std::span<Value> /*values*/, Storage& /*storage*/) {}

  // Lives as long as the target.
  [[nodiscard]] virtual SchemaWriter& Schemas() {
    throw Error(ErrorCode::kNotSupported, "this target takes no schema changes",
                "leave them out with DDL EXCLUDE");
  }

  // Runs calls in this target's transaction, and lives as long as the target.
  [[nodiscard]] virtual SqlSession& Session() = 0;

  // Durably commits the writes and `next` together, or neither; throws kFenced if the stored
  // checkpoint is no longer `expected`, and RefusedCommit if a deferred check fails. A lost
  // connection hides which happened, so call LoadCheckpoint() before trying again.
  virtual void Commit(const CheckpointKey& key, const Checkpoint& expected,
                      const Checkpoint& next) = 0;

  // The loads of this checkpoint's Replicat, in order of pair. They are deleted with the
  // checkpoint.
  [[nodiscard]] virtual std::vector<TableLoad> ReadLoads(const CheckpointKey& key) = 0;

  // Durably commits the writes, if any, and these records together, or neither. Each replaces that
  // of its pair. Throws RefusedCommit as Commit() does. The first call may make a table for them,
  // and so must follow no writes.
  virtual void CommitLoads(const CheckpointKey& key, std::span<const TableLoad> loads) = 0;

  // In the open transaction: deletes the records of `ended`, and then stores `loads`.
  virtual void WriteLoads(const CheckpointKey& key, std::span<const TablePair> ended,
                          std::span<const TableLoad> loads) = 0;

  // Between transactions, before Mark(). It holds for later peers too. If the answer changes, a
  // write throws kUnavailable.
  [[nodiscard]] virtual Marking StartMarking(const CheckpointKey& /*key*/) { return {}; }

  // Whatever this connection writes from now on, by plans, calls or schema changes, shows with
  // `mark` to the Extracts that read this database. It is ASCII, as model/journey.h makes it.
  // An empty one changes nothing. It may begin a transaction.
  virtual void Mark(const std::string& /*mark*/) {}

  // Between transactions: those of all Replicats that keep their checkpoints near this one. It
  // makes a table for them if need be. Empty if it may not.
  [[nodiscard]] virtual std::optional<std::vector<PathNote>> OpenNotes(
      const CheckpointKey& /*key*/) {
    return std::nullopt;
  }

  // Stores it, within the transaction if one is open, unless its name is taken. Returns the one
  // that has the name, waiting for a rival's commit.
  virtual PathNote AddNote(const CheckpointKey& /*key*/, const PathNote& note) { return note; }

  // The same for each of one or more.
  virtual std::vector<PathNote> AddNotes(const CheckpointKey& key,
                                         std::span<const PathNote> notes) {
    std::vector<PathNote> held;
    held.reserve(notes.size());
    for (const PathNote& note : notes) {
      held.push_back(AddNote(key, note));
    }
    return held;
  }

  virtual void DeleteNote(const CheckpointKey& /*key*/, const std::string& /*name*/) {}

  // Lets the open transaction's commit return before it is on disk. A crash of the target may then
  // undo it, checkpoint and all, until a later commit has made it durable.
  virtual void AllowLazyCommit() {}

  // How many full plans of a backlog are worth one commit.
  [[nodiscard]] virtual std::size_t PlansPerCommit() const { return 1; }

  // Another connection, which may write while this one does; null if there can be none. May be
  // called while another thread uses this one.
  [[nodiscard]] virtual std::unique_ptr<Target> OpenPeer() const { return nullptr; }

  // Whether another session may be waiting for a lock that the open transaction holds.
  [[nodiscard]] virtual bool IsInTheWay() { return false; }

  // Ends every other session that was opened with this one's DatabaseAddress::seat, where the
  // engine has a way, so that a frozen process keeps no locks.
  virtual void EndRivalSessions() {}

  // Undoes the open transaction, if any, and forgets the statements prepared for shapes.
  virtual void Rollback() = 0;
};

}  // namespace trailgate
