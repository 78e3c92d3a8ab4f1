#include "db/target.h"

#include "connectors/postgres/checkpoint_store.h"
#include "connectors/postgres/conflict_store.h"
#include "connectors/postgres/connect.h"
#include "connectors/postgres/ddl/schema_writer.h"
#include "connectors/postgres/load_store.h"
#include "connectors/postgres/mark_log.h"
#include "connectors/postgres/path_store.h"
#include "connectors/postgres/plan_writer.h"
#include "connectors/postgres/postgres.h"
#include "connectors/postgres/respell.h"
#include "connectors/postgres/row_encoding.h"
#include "connectors/postgres/seat_sessions.h"
#include "connectors/postgres/session.h"
#include "connectors/postgres/statements.h"
#include "connectors/postgres/target_catalog.h"
#include "connectors/postgres/writer_settings.h"
#include "connectors/sql/conflict_table.h"
#include "db/conflict_table.h"

namespace trailgate::postgres {
namespace {

// The text of an array for each part of the keys, which stand end to end.
std::vector<std::string> ArraysOfKeys(std::span<const Value> keys, std::size_t parts) {
  std::vector<std::string> arrays(parts);
  for (std::size_t part = 0; part < parts; ++part) {
    std::vector<const Value*> values(keys.size() / parts);
    for (std::size_t row = 0; row < values.size(); ++row) {
      values[row] = &keys[(row * parts) + part];
    }
    arrays[part] = TextArrayOf(values);
  }
  return arrays;
}

constexpr const char* kCommitLazilySql = "SET LOCAL synchronous_commit = off";

class PostgresTarget : public Target {
 public:
  explicit PostgresTarget(const DatabaseAddress& address)
      : address_(address),
        connection_(address, Connection::Purpose::kWriting),
        replica_role_(TakeReplicaRole(connection_)),
        transaction_(connection_),
        writer_(connection_, transaction_.Queue(), replica_role_),
        session_(connection_, &transaction_),
        schemas_(address_, transaction_, writer_, replica_role_),
        durable_level_(MakeCommitsDurable(connection_)) {
    MarkSeatSession(connection_, address.seat);
  }

  TableName NameToMake(const TablePattern& name) override {
    TableName stored = Catalog::NameToMake(name);
    if (stored.schema.empty()) {
      stored.schema = transaction_.Settled()
                          .Execute("SELECT coalesce(current_schema, 'public') AS usual")
                          .First()
                          .Text("usual");
    }
    return stored;
  }

  std::vector<ListedTable> ListTables() override {
    return ListTargetTables(transaction_.Settled());
  }

  std::shared_ptr<const TargetTable> DescribeTable(const TableName& name) override {
    return DescribeTargetTable(transaction_.Settled(), name, replica_role_);
  }

  std::vector<std::shared_ptr<const TargetTable>> DescribeTogether(
      std::span<const TableName> names) override {
    return DescribeTargetTables(transaction_.Settled(), names, replica_role_);
  }

  DatabaseFacts Facts() override { return FactsWithSite(transaction_.Settled()); }

  TableName CreateCheckpointTable(const std::optional<TablePattern>& name) override {
    return Checkpoints().CreateTable(name);
  }

  std::optional<CheckpointTable> FindCheckpointTable(
      const std::optional<TablePattern>& name) override {
    return Checkpoints().Describe(name);
  }

  void DropCheckpointTable(const TablePattern& name) override { Checkpoints().DropTable(name); }

  void CreateCheckpoint(const CheckpointKey& key) override { Checkpoints().Create(key); }

  void DeleteCheckpoint(const CheckpointKey& key) override { Checkpoints().Delete(key); }

  std::optional<Checkpoint> LoadCheckpoint(const CheckpointKey& key) override {
    return Checkpoints().Load(key);
  }

  std::optional<Refusal> Write(const WritePlan& plan) override { return WritePlanned(plan, false); }

  std::optional<Refusal> WriteLast(const WritePlan& plan, const ComingCommit& commit) override {
    std::optional<Refusal> refusal = WritePlanned(plan, false, &commit);
    has_moved_checkpoint_ = !refusal;
    return refusal;
  }

  std::optional<Refusal> TryWrite(const WritePlan& plan) override {
    return WritePlanned(plan, true);
  }

  void ReadRows(const WriteShape& shape, std::span<const Value> key,
                const RowTaker& take) override {
    std::vector<std::string> parameters(key.size());
    std::ranges::transform(key, parameters.begin(), &Value::Text);
    Select(shape.table->columns.size(), MatchingRowsSql(shape), parameters, take);
  }

  void LockRows(const WriteShape& shape, std::span<const Value> keys,
                std::span<const WrittenColumn> /*written*/, const RowTaker& take) override {
    // Begins the transaction, with the settings that find rows by key.
    std::ignore = Write({});
    Select(shape.table->columns.size(), LockingRowsSql(shape),
           ArraysOfKeys(keys, shape.match.size()), take);
  }

  std::shared_ptr<const TargetTable> OpenConflictTable(const CheckpointKey& key) override {
    return DescribeTable(CreateConflictTable(transaction_.Settled(), key.table));
  }

  void ReadLatestConflicts(const TargetTable& table, const RowTaker& take) override {
    Select(kRecalledConflictColumns.size(), sql::LatestConflictsSql(Identifier(table.name)), {},
           take);
  }

  std::optional<bool> IsCaptured(const TargetTable& table) override {
    return IsTableCaptured(transaction_.Settled(), table.name);
  }

  [[nodiscard]] std::string Render(const WriteShape& shape,
                                   std::span<const Value> row) const override {
    return LiteralRowSql(shape, row);
  }

  void Respell(const TargetTable& table, const WrittenColumn& column, std::span<Value> values,
               Storage& storage) override {
    RespellValues(transaction_.Settled(),
                  dynamic_cast<const PostgresTable&>(table).column_sql[column.index], values,
                  storage);
  }

  SchemaWriter& Schemas() override { return schemas_; }

  SqlSession& Session() override { return session_; }

  void Commit(const CheckpointKey& key, const Checkpoint& expected,
              const Checkpoint& next) override {
    if (!std::exchange(has_moved_checkpoint_, false)) {
      Checkpoints().Move(key, expected, next);
    }
    CommitOpenTransaction();
  }

  std::vector<TableLoad> ReadLoads(const CheckpointKey& key) override {
    return LoadStore(transaction_.Settled(), key.table).Read(key);
  }

  void CommitLoads(const CheckpointKey& key, std::span<const TableLoad> loads) override {
    WriteLoads(key, {}, loads);
    CommitOpenTransaction();
  }

  void WriteLoads(const CheckpointKey& key, std::span<const TablePair> ended,
                  std::span<const TableLoad> loads) override {
    Connection& connection = transaction_.Settled();
    connection.Execute(std::string(connection.InTransaction() ? "" : "BEGIN; ") +
                       "SET LOCAL synchronous_commit = " + Literal(durable_level_));
    LoadStore(connection, key.table).Write(key, ended, loads);
  }

  Marking StartMarking(const CheckpointKey& /*key*/) override {
    return transaction_.Marks().Start(connection_, address_);
  }

  void Mark(const std::string& mark) override { transaction_.Marks().Use(mark); }

  std::optional<std::vector<PathNote>> OpenNotes(const CheckpointKey& key) override {
    return PathStore(transaction_.Settled(), key.table).Open();
  }

  PathNote AddNote(const CheckpointKey& key, const PathNote& note) override {
    return AddNotes(key, {&note, 1}).front();
  }

  std::vector<PathNote> AddNotes(const CheckpointKey& key,
                                 std::span<const PathNote> notes) override {
    return PathStore(transaction_.Settled(), key.table).Add(notes);
  }

  void DeleteNote(const CheckpointKey& key, const std::string& name) override {
    PathStore(transaction_.Settled(), key.table).Delete(name);
  }

  void AllowLazyCommit() override {
    if (!has_moved_checkpoint_) {
      transaction_.Settled().Execute(kCommitLazilySql);
    }
  }

  [[nodiscard]] std::unique_ptr<Target> OpenPeer() const override {
    // A peer would lack whatever such a statement has set.
    if (session_.HasRunStatements()) {
      return nullptr;
    }
    try {
      auto peer = std::make_unique<PostgresTarget>(address_);
      peer->transaction_.Marks().StartLike(transaction_.Marks(), peer->connection_);
      return peer;
    } catch (const Error& error) {
      // The role may be limited to one connection.
      if (IsTurnedAway(error)) {
        return nullptr;
      }
      throw;
    }
  }

  void EndRivalSessions() override { EndOtherSeatSessions(transaction_.Settled(), address_.seat); }

  bool IsInTheWay() override {
    return !transaction_.Settled()
                .Execute(R"(SELECT FROM pg_catalog.pg_locks WHERE NOT granted
                            AND pg_catalog.pg_backend_pid() = ANY (pg_catalog.pg_blocking_pids(pid)))")
                .Empty();
  }

  void Rollback() override {
    has_moved_checkpoint_ = false;
    transaction_.Rollback();
    writer_.ForgetStatements();
  }

 private:
  CheckpointStore Checkpoints() { return CheckpointStore(transaction_.Settled()); }

  void Select(std::size_t width, const std::string& sql, const std::vector<std::string>& parameters,
              const RowTaker& take) {
    std::vector<Value> row(width);
    transaction_.Settled().ForEachRow(sql, parameters, [&](const ResultRow& found) {
      for (std::size_t column = 0; column < row.size(); ++column) {
        row[column] = found.At(static_cast<int>(column));
      }
      take(row);
    });
  }

  void CommitOpenTransaction() {
    if (!connection_.InTransaction()) {
      return;
    }
    const Result result = connection_.Try("COMMIT");
    if (result.Failed() && result.IsTransient()) {
      throw result.ToError();
    }
    if (result.Failed()) {
      throw RefusedCommit(result.ToError(), RefusalOf(connection_, result));
    }
  }

  std::optional<Refusal> WritePlanned(const WritePlan& plan, bool guarded,
                                      const ComingCommit* commit = nullptr) {
    if (writer_.HoldsTooManyStatements()) {
      std::ignore = transaction_.Settled();
      writer_.ForgetStatements();
    }
    transaction_.Enter(guarded, Transaction::Settings::kWriter);
    std::optional<Refusal> refusal =
        commit == nullptr ? writer_.Write(plan) : WriteWithCheckpoint(plan, *commit);
    if (refusal) {
      transaction_.Undo();
    } else if (!plan.steps.empty()) {
      transaction_.Keep();
    }
    return refusal;
  }

  std::optional<Refusal> WriteWithCheckpoint(const WritePlan& plan, const ComingCommit& commit) {
    if (commit.is_lazy) {
      transaction_.Queue().Send(kCommitLazilySql, 0);
    }
    const PlanWriter::Closing move{
        CheckpointStore::MoveSql(*commit.key, commit.expected, commit.next),
        [&](const Result& result) {
          CheckpointStore(connection_).CheckMoved(*commit.key, result);
        }};
    return writer_.Write(plan, &move);
  }

  DatabaseAddress address_;
  Connection connection_;
  bool replica_role_;
  Transaction transaction_;
  PlanWriter writer_;
  PostgresSession session_;
  PostgresSchemaWriter schemas_;
  std::string durable_level_;
  // WriteLast() has done all of the commit's work but COMMIT.
  bool has_moved_checkpoint_ = false;
};

}  // namespace

std::unique_ptr<Target> OpenTarget(const DatabaseAddress& address) {
  return std::make_unique<PostgresTarget>(address);
}

}  // namespace trailgate::postgres
