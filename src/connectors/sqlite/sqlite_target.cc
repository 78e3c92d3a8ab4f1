#include "connectors/sqlite/sqlite_target.h"

#include <unordered_map>

#include "connectors/sql/conflict_table.h"
#include "connectors/sql/missing_rows.h"
#include "connectors/sql/refusals.h"
#include "connectors/sqlite/canonical_value.h"
#include "connectors/sqlite/capture/change_log.h"
#include "connectors/sqlite/capture/mark_writer.h"
#include "connectors/sqlite/checkpoint_store.h"
#include "connectors/sqlite/durability.h"
#include "connectors/sqlite/own_tables.h"
#include "connectors/sqlite/result_value.h"
#include "connectors/sqlite/row_sql.h"
#include "connectors/sqlite/row_statement.h"
#include "connectors/sqlite/schema_writer.h"
#include "connectors/sqlite/session.h"
#include "db/conflict_table.h"

namespace trailgate::sqlite {
namespace {

constexpr std::size_t kPlansPerCommit = 3;

// Runs a query from MatchingRowsSql(). `read` gives a column of its current row.
void TakeMatchingRows(Statement& query, const WriteShape& shape, std::span<const Value> key,
                      const Target::RowTaker& take,
                      const std::function<Value(std::size_t, Storage&)>& read) {
  const SqliteTable& table = TableOf(shape);
  std::vector<SqlValue> values;
  values.reserve(key.size());
  for (const WrittenColumn& column : shape.match) {
    values.push_back(
        StoredValue(key[values.size()].Text(), column.supplied_as, table.affinities[column.index])
            .value_or(SqlValue()));
    if (std::holds_alternative<std::monostate>(values.back())) {
      return;
    }
  }
  query.Bind(values, Statement::Binding::kBorrow);
  std::vector<Value> row(table.columns.size());
  while (query.Next()) {
    Storage storage;
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = read(column, storage);
    }
    take(row);
  }
}

class SqliteTarget final : public Target {
 public:
  explicit SqliteTarget(const DatabaseAddress& address) : database_(OpenDatabase(address)) {}

  std::vector<ListedTable> ListTables() override {
    std::vector<ListedTable> tables = ListOrdinaryTables(database_);
    const std::set<std::string> suspects = TablesThatMayBeOwn(database_);
    std::erase_if(tables, [&](const ListedTable& table) {
      return suspects.contains(table.name.name) && IsOwnTable(database_, table.name.name);
    });
    return tables;
  }

  TableName NameToMake(const TablePattern& name) override { return {"", name.table.text}; }

  std::shared_ptr<const TargetTable> DescribeTable(const TableName& name) override {
    return ReadTable(database_, name.name);
  }

  DatabaseFacts Facts() override { return FactsWithSite(database_); }

  TableName CreateCheckpointTable(const std::optional<TablePattern>& name) override {
    return checkpoints_.CreateTable(name);
  }

  std::optional<CheckpointTable> FindCheckpointTable(
      const std::optional<TablePattern>& name) override {
    return checkpoints_.Describe(name);
  }

  void DropCheckpointTable(const TablePattern& name) override { checkpoints_.DropTable(name); }
  void CreateCheckpoint(const CheckpointKey& key) override { checkpoints_.Create(key); }
  void DeleteCheckpoint(const CheckpointKey& key) override { checkpoints_.Delete(key); }

  std::optional<Checkpoint> LoadCheckpoint(const CheckpointKey& key) override {
    return checkpoints_.Load(key);
  }

  void SyncEarlierCommits() override { SyncVisibleCommits(database_); }

  std::optional<Refusal> Write(const WritePlan& plan) override {
    Begin();
    schema_version_ = database_.SchemaVersion();
    for (std::size_t index = 0; index < plan.steps.size(); ++index) {
      if (std::optional<Refusal> refusal = TryStep(plan, plan.steps[index])) {
        refusal->step = index;
        return refusal;
      }
    }
    return std::nullopt;
  }

  std::optional<Refusal> TryWrite(const WritePlan& plan) override {
    Begin();
    database_.Savepoint();
    std::optional<Refusal> refusal = Write(plan);
    database_.EndSavepoint(!refusal);
    return refusal;
  }

  void ReadRows(const WriteShape& shape, std::span<const Value> key,
                const RowTaker& take) override {
    Statement query(database_, MatchingRowsSql(shape));
    TakeMatchingRows(query, shape, key, take, [&](std::size_t column, Storage& storage) {
      return ResultValue(query, static_cast<int>(column), shape.table->columns[column].ReadAs(),
                         storage);
    });
  }

  // A transaction that writes has the whole file to itself.
  void LockRows(const WriteShape& shape, std::span<const Value> keys,
                std::span<const WrittenColumn> written, const RowTaker& take) override {
    Begin();
    const SqliteTable& table = TableOf(shape);
    std::vector<ValueForm> forms(table.columns.size());
    for (const WrittenColumn& column : written) {
      forms[column.index] = {column.supplied_as, table.affinities[column.index]};
    }
    for (std::size_t first = 0; first < keys.size(); first += shape.Width()) {
      Statement query(database_, MatchingRowsSql(shape));
      TakeMatchingRows(query, shape, keys.subspan(first, shape.Width()), take,
                       [&](std::size_t column, Storage& storage) {
                         return CanonicalValue(query, static_cast<int>(column), forms[column],
                                               storage);
                       });
    }
  }

  std::shared_ptr<const TargetTable> OpenConflictTable(const CheckpointKey& key) override {
    return DescribeTable(ConflictStore(database_, key.table).Create());
  }

  void ReadLatestConflicts(const TargetTable& table, const RowTaker& take) override {
    Statement query(database_, sql::LatestConflictsSql(QuotedName(table.name.name)));
    std::vector<Value> row(kRecalledConflictColumns.size());
    while (query.Next()) {
      Storage storage;
      for (std::size_t column = 0; column < row.size(); ++column) {
        row[column] = ResultValue(query, static_cast<int>(column), LogicalType::kText, storage);
      }
      take(row);
    }
  }

  std::optional<bool> IsCaptured(const TargetTable& table) override {
    Statement triggers(database_,
                       "SELECT name FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = ?1 "
                       "COLLATE NOCASE",
                       {table.name.name});
    while (triggers.Next()) {
      if (IsCaptureTrigger(triggers.Text(0))) {
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] std::string Render(const WriteShape& shape,
                                   std::span<const Value> row) const override {
    return RenderRow(shape, row);
  }

  SchemaWriter& Schemas() override { return schemas_; }

  SqlSession& Session() override { return session_; }

  void Commit(const CheckpointKey& key, const Checkpoint& expected,
              const Checkpoint& next) override {
    CommitAfter([&] {
      database_.Begin();
      checkpoints_.Advance(key, expected, next);
    });
  }

  // A commit writes each page that has changed twice, however few of its rows have.
  [[nodiscard]] std::size_t PlansPerCommit() const override { return kPlansPerCommit; }

  std::vector<TableLoad> ReadLoads(const CheckpointKey& key) override {
    return LoadStore(database_, key.table).Read(key);
  }

  void CommitLoads(const CheckpointKey& key, std::span<const TableLoad> loads) override {
    CommitAfter([&] { WriteLoads(key, {}, loads); });
  }

  void WriteLoads(const CheckpointKey& key, std::span<const TablePair> ended,
                  std::span<const TableLoad> loads) override {
    database_.Begin();
    LoadStore(database_, key.table).Write(key, ended, loads);
  }

  Marking StartMarking(const CheckpointKey& /*key*/) override { return {.shows = true}; }

  // Calls and schema changes begin their transactions without this class.
  void Mark(const std::string& mark) override {
    if (!mark.empty()) {
      marks_.Use(mark);
      Begin();
    }
  }

  std::optional<std::vector<PathNote>> OpenNotes(const CheckpointKey& key) override {
    return PathStore(database_, key.table).Open();
  }

  PathNote AddNote(const CheckpointKey& key, const PathNote& note) override {
    return PathStore(database_, key.table).Add(note);
  }

  void DeleteNote(const CheckpointKey& key, const std::string& name) override {
    PathStore(database_, key.table).Delete(name);
  }

  void Rollback() override {
    statements_.clear();
    marks_.NoteRollback();
    database_.Rollback();
  }

 private:
  void Begin() {
    database_.Begin();
    marks_.CatchUpWithSchema();
    marks_.Enter();
  }

  void CommitAfter(const std::function<void()>& last_write) {
    try {
      last_write();
      marks_.Leave();
      database_.Execute("COMMIT");
    } catch (const Error&) {
      Rollback();
      throw;
    }
  }

  std::optional<Refusal> TryStep(const WritePlan& plan, const WriteStep& step) {
    try {
      const auto* const rows = std::get_if<RowStep>(&step);
      return rows ? WriteRows(plan, *rows) : Truncate(std::get<TruncateStep>(step));
    } catch (const StatementFailure& failure) {
      const bool duplicate = failure.SqlState() == kDuplicateKeyState;
      return Refusal{.kind = duplicate ? Refusal::Kind::kDuplicate : Refusal::Kind::kOther,
                     .message = failure.Cause(),
                     .remedy = failure.Remedy(),
                     .sql_state = std::string(failure.SqlState())};
    } catch (const Error& error) {
      if (error.Code() != ErrorCode::kRowRefused) {
        throw;
      }
      return Refusal{.message = error.Cause(), .remedy = error.Remedy(), .sql_state = "22000"};
    }
  }

  std::optional<Refusal> WriteRows(const WritePlan& plan, const RowStep& step) {
    RowStatement& statement =
        statements_.try_emplace(step.shape.get(), database_, step.shape).first->second;
    for (std::size_t row = 0; row < step.row_count; ++row) {
      const std::int64_t touched = statement.Run(plan.Row(step, row));
      if (touched > 1 || (touched == 0 && !sql::IgnoresMissingRows(*step.shape))) {
        return Refusal{.kind =
                           touched == 0 ? Refusal::Kind::kRowMissing : Refusal::Kind::kSeveralRows};
      }
    }
    statement.RequireSameColumns(database_, schema_version_);
    return std::nullopt;
  }

  std::optional<Refusal> Truncate(const TruncateStep& step) {
    for (const TruncateStep::Part& part : step.parts) {
      if (!part.partition.empty()) {
        return sql::NoSuchPartition(0, part);
      }
      database_.Execute("DELETE FROM " + QuotedName(part.table->name.name));
    }
    return std::nullopt;
  }

  Database database_;
  // As of the last Write(), whose transaction keeps other writers out.
  std::int64_t schema_version_ = 0;
  MarkWriter marks_{database_};
  CheckpointStore checkpoints_{database_};
  SqliteSession session_{database_, SqliteSession::Commits::kWithTarget};
  std::unordered_map<const WriteShape*, RowStatement> statements_;
  SqliteSchemaWriter schemas_{database_, marks_, [this] { statements_.clear(); }};
};

}  // namespace

std::unique_ptr<Target> OpenTarget(const DatabaseAddress& address) {
  return std::make_unique<SqliteTarget>(address);
}

std::unique_ptr<SqlSession> OpenSession(const DatabaseAddress& address) {
  return std::make_unique<SqliteSession>(OpenDatabase(address), SqliteSession::Commits::kEachCall);
}

}  // namespace trailgate::sqlite
