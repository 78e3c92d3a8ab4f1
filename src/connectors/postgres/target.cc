#include "db/target.h"

#include "connectors/postgres/checkpoint_store.h"
#include "connectors/postgres/plan_writer.h"
#include "connectors/postgres/postgres.h"
#include "connectors/postgres/target_catalog.h"

namespace trailgate::postgres {
namespace {

// Rows are found by key, whatever the statistics say. A plan made while a table was empty would
// otherwise go on scanning it as it grows.
constexpr std::string_view kWriterSettings = R"(
  SET enable_seqscan = off;
  SET enable_hashjoin = off;
  SET enable_mergejoin = off;
  SET max_parallel_workers_per_gather = 0;
  SELECT pg_catalog.set_config('synchronous_commit', 'local', false)
  WHERE pg_catalog.current_setting('synchronous_commit') = 'off';
)";

// Turns off ordinary triggers, cascades and foreign keys: the source has run its own.
bool TakeReplicaRole(Connection& connection) {
  const Result current = connection.Execute("SHOW session_replication_role");
  if (current.First().Text("session_replication_role") == "replica") {
    return true;
  }
  const Result result = connection.Try("SET session_replication_role = replica");
  if (result.Failed() && result.SqlState() != sql_state::kInsufficientPrivilege) {
    throw result.ToError();
  }
  return !result.Failed();
}

class PostgresTarget : public Target {
 public:
  explicit PostgresTarget(const DatabaseAddress& address)
      : address_(address),
        connection_(address, Connection::Purpose::kWriting),
        replica_role_(TakeReplicaRole(connection_)),
        checkpoints_(connection_),
        writer_(connection_) {
    connection_.Execute(std::string(kWriterSettings));
    if (connection_.Version() >= 120000) {
      connection_.Execute("SET plan_cache_mode = force_generic_plan");
    }
  }

  std::vector<ListedTable> ListTables() override { return ListTargetTables(connection_); }

  std::shared_ptr<const TargetTable> DescribeTable(const TableName& name) override {
    return DescribeTargetTable(connection_, name, replica_role_);
  }

  DatabaseFacts Facts() override { return connection_.Facts(); }

  TableName CreateCheckpointTable(const std::optional<TablePattern>& name) override {
    return checkpoints_.CreateTable(name);
  }

  void DropCheckpointTable(const TablePattern& name) override { checkpoints_.DropTable(name); }

  void CreateCheckpoint(const CheckpointKey& key) override { checkpoints_.Create(key); }

  void DeleteCheckpoint(const CheckpointKey& key) override { checkpoints_.Delete(key); }

  std::optional<Checkpoint> LoadCheckpoint(const CheckpointKey& key) override {
    return checkpoints_.Load(key);
  }

  std::optional<Refusal> Write(const WritePlan& plan) override { return writer_.Write(plan); }

  void Commit(const CheckpointKey& key, const Checkpoint& expected,
              const Checkpoint& next) override {
    checkpoints_.Move(key, expected, next);
    if (connection_.InTransaction()) {
      connection_.Execute("COMMIT");
    }
  }

  void AllowLazyCommit() override { connection_.Execute("SET LOCAL synchronous_commit = off"); }

  [[nodiscard]] std::unique_ptr<Target> OpenPeer() const override {
    try {
      return std::make_unique<PostgresTarget>(address_);
    } catch (const Error& error) {
      // The role may be limited to one connection.
      if (error.Code() == ErrorCode::kLoginRefused) {
        return nullptr;
      }
      throw;
    }
  }

  void Rollback() override {
    if (connection_.InTransaction()) {
      connection_.Execute("ROLLBACK");
    }
    writer_.ForgetStatements();
  }

 private:
  DatabaseAddress address_;
  Connection connection_;
  bool replica_role_;
  CheckpointStore checkpoints_;
  PlanWriter writer_;
};

}  // namespace

std::unique_ptr<Target> OpenTarget(const DatabaseAddress& address) {
  return std::make_unique<PostgresTarget>(address);
}

}  // namespace trailgate::postgres
